#include <texfft/spectral/job.hpp>

#include <texfft/fft/executor.hpp>

namespace texfft::detail {

const Shape& SpectralJob::output_shape() const { return executor_->signature().output_shape; }

Device SpectralJob::device() const { return executor_->device(); }

std::size_t SpectralJob::workspace_bytes() const { return executor_->workspace_bytes(); }

std::string SpectralJob::describe() const { return executor_->describe(); }

}  // namespace texfft::detail
