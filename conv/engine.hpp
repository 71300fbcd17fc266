#pragma once

#include <memory>

#include <texfft/conv/geometry.hpp>
#include <texfft/fft/engine.hpp>

namespace texfft::detail {

/// What runs behind a Convolver. It keeps no filter, and makes the promises of an Engine. A call's direction and scale
/// are not used.
class ConvEngine {
 public:
  virtual ~ConvEngine() = default;

  /// From the filter at `call.input` to its spectrum at `call.output`, which is aligned to 16 bytes.
  virtual void transform_filter(const Call& call) const = 0;
  virtual void run(const Call& call, const void* spectrum) const = 0;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  [[nodiscard]] virtual std::size_t spectrum_bytes() const = 0;
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// `options.device` is resolved, and the output is not empty.
std::unique_ptr<ConvEngine> make_cpu_engine(const Geometry& geometry, const Options& options);
std::unique_ptr<ConvEngine> make_gpu_engine(const Geometry& geometry, const Options& options);

}  // namespace texfft::detail
