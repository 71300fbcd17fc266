#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// What a GPU's board reports. Each gives nothing where it cannot be read, and any thread may call it.
struct Sensors {
  std::function<std::optional<Clocks>()> clocks = [] { return std::nullopt; };
  /// A running total, which rises in steps.
  std::function<std::optional<double>()> joules = [] { return std::nullopt; };
};

struct EnergyReading {
  double ms;
  double joules;
};

/// Between the first step of the total after `from_ms` and its last, so that no part of a step is lost. Nothing with
/// fewer than two steps.
std::optional<double> mean_watts(const std::vector<EnergyReading>& readings, double from_ms);

/// Repeats the timed part of a trial, which `timing` measured, on a stream of the current GPU for about 0.6 s.
std::optional<Energy> measure_energy(const Trial& trial, const Timing& timing, Stream stream, const Sensors& sensors);

/// Through the driver's NVML library. They give nothing if it is missing, or does not know the GPU.
Sensors nvml_sensors(int gpu);

}  // namespace texfft::perf
