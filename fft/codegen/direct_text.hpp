#pragma once

// The kernels of the direct sums.

#include <texfft/core/compiler.hpp>
#include <texfft/fft/planner/conv/direct.hpp>

namespace texfft::detail {

KernelSource source_of(const DirectSum& work);

/// The kernel for its slices, or the one that adds their shares of the filter's gradient.
KernelSource source_of(const DirectCausal& work, bool slices);

}  // namespace texfft::detail
