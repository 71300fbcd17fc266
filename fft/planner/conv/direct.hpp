#pragma once

// Short filters, summed tap by tap. An output then depends on its own samples alone, to the last bit.

#include <texfft/fft/device/conv/arguments.cuh>
#include <texfft/fft/planner/conv/causal_segments.hpp>
#include <texfft/fft/planner/conv/overlap_save.hpp>

namespace texfft::detail {

/// Up to so many in all, a direct sum is bound by memory on a GPU.
inline constexpr Index kMostDirectTaps = 9;

/// Its filter is in the type that is computed with, and already conjugated.
struct DirectSum : ConvolutionArrays {
  // What a GPU does for it: see fft/device/conv/direct.cuh.
  DirectArguments arguments;  ///< but for the arrays
  int axes = 0;
  int convolved = 0;
  int along = 0;
  Index run = 1;
  bool contiguous = false;
  Index residents = 1;
};

/// See fft/device/conv/causal_direct.cuh.
struct DirectCausal {
  CausalProblem problem;
  Segments runs;    ///< one for each turn of each thread
  int threads = 1;  ///< of a block
  Index turns = 1;

  /// Of a channel.
  [[nodiscard]] Index slices() const { return ceil_div(runs.per_channel, threads * turns); }
  /// Of one share of the filter's gradient.
  [[nodiscard]] Index share_bytes() const;
};

/// Returns nothing if the filter is too long, or there would be over 2^31 threads. A narrow output takes no more.
std::optional<DirectSum> plan_direct_sum(const ConvolutionArrays& arrays);
std::optional<DirectCausal> plan_direct_sum(const CausalProblem& problem);

}  // namespace texfft::detail
