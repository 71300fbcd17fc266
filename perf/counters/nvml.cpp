#include <texfft/perf/counters/energy.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

namespace texfft::perf {
namespace {

// NVML comes with the driver, and its header not with every toolkit. Each function returns 0 or an error.
using NvmlDevice = void*;
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;

template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

Sensors nvml_sensors(int gpu) {
  static const bool started = call("nvmlInit_v2");
  cudaDeviceProp properties{};
  detail::check(cudaGetDeviceProperties(&properties, gpu), "asking for a GPU's address");
  // NVML numbers the GPUs in its own way.
  const std::string address =
      fmt::format("{:08x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID, properties.pciDeviceID);
  NvmlDevice device = nullptr;
  if (!started || !call("nvmlDeviceGetHandleByPciBusId_v2", address.c_str(), &device)) return {};

  const auto clocks = [device]() -> std::optional<Clocks> {
    unsigned sm = 0;
    unsigned memory = 0;
    if (!call("nvmlDeviceGetClockInfo", device, kSmClock, &sm)) return std::nullopt;
    if (!call("nvmlDeviceGetClockInfo", device, kMemoryClock, &memory)) return std::nullopt;
    return Clocks{static_cast<int>(sm), static_cast<int>(memory)};
  };
  const auto joules = [device]() -> std::optional<double> {
    unsigned long long millijoules = 0;
    if (!call("nvmlDeviceGetTotalEnergyConsumption", device, &millijoules)) return std::nullopt;
    return static_cast<double>(millijoules) / 1000;
  };
  return {clocks, joules};
}

}  // namespace texfft::perf
