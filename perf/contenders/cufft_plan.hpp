#pragma once

#include <memory>
#include <string>
#include <vector>

#include <texfft/perf/record/case.hpp>

namespace texfft::detail::dropin {
struct Request;
}

namespace texfft::perf {

/// A device function through which cuFFT loads its input or stores its output.
struct CufftCallback {
  enum class Side { load, store };

  Side side;
  std::string name;
  std::string code;  ///< LTO-IR
  void* info;        ///< device memory that the function is given
};

/// A batched cuFFT plan on the current GPU, which borrows its workspace.
class CufftPlan {
 public:
  /// `op` is a transform, and `shape` the real one if it is real. With an `input_distance`, in elements, the inputs of
  /// a forward transform may overlap. Throws Unsupported if cuFFT refuses a plan with callbacks.
  CufftPlan(Op op, Precision precision, const Shape& shape, Index batch, Index input_distance = 0,
            std::vector<CufftCallback> callbacks = {});
  /// With the arguments that a program gave.
  explicit CufftPlan(const detail::dropin::Request& request);
  ~CufftPlan();
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;

  /// Unscaled. A real transform has one direction, whichever of the two is called.
  void forward(void* input, void* output, void* workspace, Stream stream) const;
  void inverse(void* input, void* output, void* workspace, Stream stream) const;

  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

 private:
  CufftPlan();
  void execute(void* input, void* output, void* workspace, Stream stream, int direction) const;

  int handle_ = 0;
  std::vector<CufftCallback> callbacks_;  ///< cuFFT keeps pointers into these
  std::size_t workspace_bytes_ = 0;
};

using SharedCufftPlan = std::shared_ptr<const CufftPlan>;

/// Plans, or shares an equal plan that is still held. Only one thread at a time may execute it.
SharedCufftPlan share_plan(Op op, Precision precision, const Shape& shape, Index batch, Index input_distance = 0);

/// Throws InvalidArgument if this process's cuFFT is texfft's stand-in.
void require_real_cufft();

/// "12.0.0"
std::string cufft_version();

}  // namespace texfft::perf
