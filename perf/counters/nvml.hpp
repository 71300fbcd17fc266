#pragma once

#include <texfft/perf/counters/energy.hpp>

namespace texfft::perf {

/// Through the driver's NVML library. They give nothing if it is missing, or does not know the GPU.
Sensors nvml_sensors(int gpu);

}  // namespace texfft::perf
