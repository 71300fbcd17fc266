#pragma once

#include <texfft/fft/program.hpp>
#include <texfft/perf/harness/sweep.hpp>

namespace texfft::perf {

/// The library on the current GPU, with the schedule that `planner` gives it.
std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Program::Planner& planner);

/// The same as it would run with `tuning` in a file, and with the source `twiddles` unless that is empty.
std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Tuning& tuning,
                                     const std::string& twiddles = "");

}  // namespace texfft::perf
