#pragma once

// The library as a contender, for those who choose its schedule.

#include <texfft/core/options.hpp>
#include <texfft/fft/planner/routine.hpp>
#include <texfft/perf/contenders/contender.hpp>

namespace texfft::perf {

/// One pass, with its transform repeated. It is a tuning file's if that has such, and else has the regime's own shape,
/// since the planner's are made to keep DRAM busy. Throws Unsupported if there is none.
detail::Schedule plan_on_chip(const detail::Steps& steps, const detail::Target& target);

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Scheduler& scheduler, Options options);

/// On the current GPU, as it would run with `tuning` in a file, and with the source `twiddles` unless that is empty.
/// With a `layout`, it runs as `plan_laid_out` has it.
std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Tuning& tuning,
                                     const std::string& twiddles = "", const std::optional<Problem>& layout = {});

/// On the problem's own arrays, as in `laid_out_entries`.
std::unique_ptr<Contender> plan_laid_out(const Problem& problem, const detail::Scheduler& scheduler = {});

}  // namespace texfft::perf
