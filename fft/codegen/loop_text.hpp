#pragma once

#include <texfft/core/compiler.hpp>
#include <texfft/fft/planner/routine.hpp>

namespace texfft::detail {

/// The kernels of a sweep or a direct sum, in the order of their launches. A section with a schedule has none.
std::vector<KernelSource> loop_kernels_of(const Section& section);

}  // namespace texfft::detail
