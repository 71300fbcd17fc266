#pragma once

#include <texfft/fft/planner/methods/transform.hpp>

namespace texfft::perf {

/// The one pass that the on-chip regime repeats: a tuning file's if it has such, and else one of the regime's own
/// shape, since the planner's are made to keep DRAM busy. Throws Unsupported if there is none.
detail::Schedule on_chip_schedule(detail::StepRange steps, const detail::Target& target);

}  // namespace texfft::perf
