#pragma once

// What a convolution's kernels are told of its sizes.

#include <texfft/fft/device/conv/arguments.cuh>
#include <texfft/fft/planner/routine.hpp>

namespace texfft::detail {

ConvArguments signal_arguments(const OverlapSave& work);

/// Reads each filter at `filter` as the one tile of a signal.
ConvArguments filter_arguments(const OverlapSave& work, const void* filter);

/// But for the arrays.
CausalArguments causal_arguments(const CausalSchedule& work);

}  // namespace texfft::detail
