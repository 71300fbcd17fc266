#pragma once

// The cost model: how long a launch takes. It is the bound of a closed queueing network. A launch takes at least as
// long as its busiest resource, and at least as long as its resident blocks need to follow each other.

#include <texfft/fft/planner/methods/rates.hpp>
#include <texfft/fft/planner/methods/usage.hpp>
#include <texfft/fft/planner/passes/target.hpp>

namespace texfft::detail {

/// That a thread needs so as not to spill.
double registers_needed(const Usage& usage, const Rates& rates = {});

double registers_spilled(const Usage& usage, const Rates& rates);

/// The most blocks that a multiprocessor holds if each thread has so many registers.
int most_residents(const Usage& usage, double registers, const Limits& limits);

double microseconds(const Usage& usage, const Limits& limits, const Rates& rates = {});
double microseconds(const Schedule& schedule, const Target& target);

}  // namespace texfft::detail
