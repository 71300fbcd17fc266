#pragma once

#include <texfft/perf/arrays/exact.hpp>
#include <texfft/perf/contenders/contender.hpp>

namespace texfft::perf {

/// Checks a contender on host memory against `exact` and, if it is right, times it.
void measure_on_cpu(Runner& runner, const ExactSample& exact, int samples);

}  // namespace texfft::perf
