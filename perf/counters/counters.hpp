#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// Values by the names that CUPTI and Nsight Compute give them.
using Metrics = std::map<std::string, double>;

/// Gives `wanted_metrics` over the timed part of each trial, which it may run several times on the stream.
using Profiler = std::function<std::vector<Metrics>(const std::vector<Trial>&, Stream)>;

/// Those that `counters_of` reads, each at 0.
const Metrics& wanted_metrics();

Counters counters_of(const Metrics& metrics);

/// CUPTI's range profiler on a GPU, which must be current whenever it is used. It changes no clock. Throws Error with
/// the cause, as when this user may not read counters.
Profiler cupti_profiler(int gpu);

/// How often the profiler runs each trial on a chip such as "GH100". It needs no GPU. Throws Error if the chip lacks a
/// metric, and Unsupported without CUPTI.
int cupti_passes(const std::string& chip);

}  // namespace texfft::perf
