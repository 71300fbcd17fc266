#pragma once

#include <memory>
#include <string>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/dropin/request.hpp>
#include <texfft/perf/record/case.hpp>

namespace texfft::perf {

template <class Failure = DeviceError>
void check_cufft(cufftResult status, std::string_view action) {
  if (status == CUFFT_SUCCESS) return;
  throw Failure(detail::concat("cuFFT failed while ", action, ": cufftResult ", static_cast<int>(status)));
}

/// Throws InvalidArgument if this process's cuFFT is texfft's stand-in.
void require_real_cufft();

/// `op` is a transform.
detail::dropin::DataTypes types_of(Op op, Precision precision);

/// Throws `Failure` if cuFFT makes none.
template <class Failure = DeviceError>
struct CufftHandle {
  CufftHandle() {
    require_real_cufft();
    check_cufft<Failure>(cufftCreate(&value), "creating a plan");
  }
  ~CufftHandle() { cufftDestroy(value); }
  CufftHandle(const CufftHandle&) = delete;
  CufftHandle& operator=(const CufftHandle&) = delete;

  cufftHandle value = 0;
};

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
  /// Throws Unsupported if cuFFT refuses a plan with callbacks.
  explicit CufftPlan(const detail::dropin::Request& request, std::vector<CufftCallback> callbacks = {});

  /// Unscaled. A real transform has its own direction, whatever is asked.
  void execute(void* input, void* output, void* workspace, Stream stream, int direction = CUFFT_FORWARD) const;

  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

 private:
  std::vector<CufftCallback> callbacks_;  ///< cuFFT keeps pointers into these
  CufftHandle<> handle_;
  std::size_t workspace_bytes_ = 0;
};

using SharedCufftPlan = std::shared_ptr<const CufftPlan>;

/// Plans, or shares an equal plan that is still held. Only one thread at a time may execute it. `shape` is the real one
/// of a real transform. With an `input_distance`, in elements, the inputs of a forward transform may overlap.
SharedCufftPlan share_plan(Op op, Precision precision, const Shape& shape, Index batch, Index input_distance = 0);

/// "12.0.0"
std::string cufft_version();

}  // namespace texfft::perf
