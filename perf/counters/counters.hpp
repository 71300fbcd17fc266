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

/// Gives `metric_names` over the timed part of each trial, which it may run several times on the stream.
using Profiler = std::function<std::vector<Metrics>(const std::vector<Trial>&, Stream)>;

const std::vector<std::string>& metric_names();

Counters counters_of(const Metrics& metrics);

}  // namespace texfft::perf
