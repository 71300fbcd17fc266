#include <texfft/core/device.hpp>

#include <atomic>
#include <cstdio>

#include <texfft/core/error.hpp>
#include <texfft/core/gpus.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>

namespace texfft {

int gpu_count() { return detail::count_gpus().count; }

Device Device::gpu(int ordinal) {
  const detail::GpuCensus census = detail::count_gpus();
  if (ordinal >= 0 && ordinal < census.count) return Device(ordinal);
  const std::string why = census.obstacle.empty() ? detail::concat("CUDA finds ", census.count) : census.obstacle;
  throw InvalidArgument(detail::concat("there is no GPU ", ordinal, ": ", why));
}

Device Device::resolved() const {
  if (ordinal_ != kAutomatic) return *this;
  const detail::AutomaticChoice choice = detail::choose_device();
  static std::atomic_flag warned;
  if (!choice.warning.empty() && !warned.test_and_set()) std::fprintf(stderr, "warning: %s\n", choice.warning.c_str());
  return choice.gpu < 0 ? cpu() : Device(choice.gpu);
}

std::string Device::name() const {
  const Device device = resolved();
  if (!device.is_gpu()) return "CPU";
  return detail::concat("GPU ", device.ordinal_, " (", detail::limits_of(device.ordinal_).name, ")");
}

}  // namespace texfft
