#pragma once

#include <texfft/perf/counters/counters.hpp>

namespace texfft::perf {

/// CUPTI's range profiler on a GPU, which must be current whenever it is used. It changes no clock. Throws Error with
/// the cause, as when this user may not read counters.
Profiler cupti_profiler(int gpu);

/// How often the profiler runs each trial on a chip such as "GH100". It needs no GPU. Throws Error if the chip lacks a
/// metric, and Unsupported without CUPTI.
int cupti_passes(const std::string& chip);

}  // namespace texfft::perf
