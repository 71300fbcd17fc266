#include <texfft/core/gpus.hpp>

#include <pthread.h>

#include <atomic>

#include <texfft/core/cuda.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

constexpr int kLeastArchitecture = 75;

std::atomic<bool> forked_with_cuda = false;

GpuCensus forked_census() {
  return {.obstacle = "CUDA cannot start in this process, as happens after a fork from one that had used it",
          .forked = true};
}

std::string cuda_version_text(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

std::string capability_text(int architecture) { return concat(architecture / 10, ".", architecture % 10); }

/// CUDA reports a missing driver and an old one alike. A missing one has version 0.
std::string old_driver_obstacle() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return {};
  return concat("the NVIDIA driver supports CUDA ", cuda_version_text(driver), ", but texfft was built with CUDA ",
                cuda_version_text(CUDART_VERSION), ": update the driver");
}

}  // namespace

GpuCensus count_gpus() {
  // The runtime of a forked child may still answer with its parent's count.
  if (forked_with_cuda) return forked_census();
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) cudaGetLastError();
  switch (status) {
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
      return {};
    case cudaErrorInsufficientDriver:
      return {.obstacle = old_driver_obstacle()};
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return {.obstacle = concat("the NVIDIA driver cannot start: ", cudaGetErrorString(status))};
    case cudaErrorInitializationError:  // another library had started CUDA in the parent
      return forked_census();
    default:
      check(status, "counting GPUs");
  }
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { forked_with_cuda = true; });
  return {.count = count};
}

std::string obstacle_on(int gpu) {
  const Limits& limits = limits_of(gpu);
  if (limits.architecture >= kLeastArchitecture) return {};
  return concat("GPU ", gpu, " (", limits.name, ") has compute capability ", capability_text(limits.architecture),
                ", but texfft needs ", capability_text(kLeastArchitecture), " or later");
}

AutomaticChoice choose_device() {
  const GpuCensus census = count_gpus();
  if (census.forked) return {};
  const int gpu = census.count > 0 ? current_gpu() : -1;
  const std::string obstacle = gpu >= 0 ? obstacle_on(gpu) : census.obstacle;
  if (obstacle.empty()) return {.gpu = gpu};
  return {.warning = "texfft computes on the CPU, because " + obstacle};
}

}  // namespace texfft::detail
