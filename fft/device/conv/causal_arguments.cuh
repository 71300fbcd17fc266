#pragma once

// What the kernels of a causal convolution are told: see fft/graph/causal.hpp for what they compute.

#include <texfft/fft/device/arguments.cuh>

namespace texfft::detail {

enum class CausalArray {
  signal,
  filter,
  pre_gate,
  post_gate,
  skip,
  output,
  output_gradient,
  signal_gradient,
  filter_gradient,
  pre_gate_gradient,
  skip_gradient,
  count,
};

inline constexpr int kCausalArrays = static_cast<int>(CausalArray::count);

/// In place of the format of an array that a convolution does not have.
inline constexpr int kAbsent = -1;

/// A dense row for each channel, and in a signal for each entry of the batch. Strides count elements.
struct CausalRows {
  void* address = nullptr;
  Index batch_stride = 0;
  Index channel_stride = 0;
};

/// Position p of segment s of a row holds sample `s step + p - lead`, and the segment owns the `step` samples from
/// p = `lead` on. A channel's segments are numbered through its whole batch, and fall into slices of `turns`.
struct CausalArguments : Arguments {
  CausalRows rows[kCausalArrays];
  Index length;
  int taps;
  int step;
  int lead;
  int turns;
  FastDivisor row_segments;
  FastDivisor channel_segments;
  FastDivisor slices;  ///< of a channel
};

}  // namespace texfft::detail
