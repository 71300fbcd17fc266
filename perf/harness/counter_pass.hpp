#pragma once

#include <texfft/perf/counters/cupti.hpp>
#include <texfft/perf/harness/sweep.hpp>

namespace texfft::perf {

/// Plans the timed entries of a finished sweep again, and gives their rows counters; the control and the copies get
/// none. No profiler has been loaded while times were taken. Returns why it had to stop, or nothing.
std::string add_counters(std::vector<Row>& rows, const std::vector<Contest>& contests, const Sweep& sweep,
                         const std::function<Profiler(int)>& open = cupti_profiler);

}  // namespace texfft::perf
