#pragma once

// A short causal convolution as direct sums. A segment of `CausalArguments` is one thread's run, and a block takes one
// slice of a channel.

#include <texfft/fft/device/conv/causal_segment.cuh>
#include <texfft/fft/device/conv/line.cuh>

namespace texfft::detail {

/// `Causal` gives the formats.
template <class Real, class Causal, int Run, int Taps>
class CausalSums {
  using enum CausalArray;
  static constexpr bool kForward = Causal::has(output);

 public:
  /// The output or the gradients of a slice. Its share of the filter's gradient goes to `Slot::scratch`.
  static TEXFFT_DEVICE void of_a_slice(const CausalArguments& arguments) {
    unsigned channel = block_index();
    const unsigned slice = arguments.slices.take(channel);
    Real shares[Taps] = {};
    const unsigned end = lesser((slice + 1) * arguments.turns, arguments.channel_segments.divisor);
#pragma unroll 1
    for (unsigned number = slice * arguments.turns + thread_index(); number < end; number += block_threads()) {
      unsigned batch = number;
      const unsigned run = arguments.row_segments.take(batch);
      CausalSums{arguments, channel, batch}.compute(run, shares);
      if (kForward) break;  // it has no more turns
    }
    if constexpr (Causal::has(filter_gradient) || Causal::has(skip_gradient)) {
      if (!add_over_block(shares)) return;
#pragma unroll
      for (int j = 0; j < Taps; ++j) scratch(arguments, block_index())[j] = shares[j];
    }
  }

  /// Adds the shares of a channel's slices.
  static TEXFFT_DEVICE void of_a_channel(const CausalArguments& arguments) {
    Real sums[Taps] = {};
    for (unsigned slice = thread_index(); slice < arguments.slices.divisor; slice += block_threads()) {
#pragma unroll
      for (int j = 0; j < Taps; ++j) sums[j] += scratch(arguments, block_index() * arguments.slices.divisor + slice)[j];
    }
    if (!add_over_block(sums)) return;
    const CausalSums channel = {arguments, block_index(), 0};
    if constexpr (Causal::has(skip_gradient)) channel.row<skip_gradient>().put(0, sums[0]);
    if constexpr (Causal::has(filter_gradient)) {
#pragma unroll
      for (int j = 0; j < Taps; ++j) channel.row<filter_gradient>().put(j, sums[j]);
    }
  }

  const CausalArguments& arguments;
  unsigned channel;
  unsigned batch;

 private:
  template <CausalArray Of>
  [[nodiscard]] TEXFFT_DEVICE auto row() const {
    const CausalRows& rows = arguments.rows[static_cast<int>(Of)];
    constexpr bool kBatched = Of != filter && Of != skip;
    return Line<Real, typename Causal::template Number<Of, Real>, true>{
        rows.address, (kBatched ? batch * rows.batch_stride : 0) + channel * rows.channel_stride, arguments.length};
  }

  TEXFFT_DEVICE void compute(unsigned run, Real (&shares)[Taps]) const {
    const Index first = row<kForward ? output : output_gradient>().template first_of_run<Run>(run);
    Real taps[Taps];
#pragma unroll
    for (int j = 0; j < Taps; ++j) taps[kForward ? j : Taps - 1 - j] = row<filter>().get(j);
    if constexpr (Causal::has(skip)) taps[kForward ? 0 : Taps - 1] += row<skip>().get(0);
    constexpr int kBefore = kForward ? Taps - 1 : 0;  // a backward pass correlates, and so looks ahead
    Real window[Run + Taps - 1];
    row<kForward ? signal : output_gradient>().template read<kBefore, Run>(window, first);
    multiply<kForward ? pre_gate : post_gate, kBefore>(window, first);
    if constexpr (Causal::has(filter_gradient) || Causal::has(skip_gradient)) add_shares(shares, window, first);

    Real sums[Run] = {};
    add_products(sums, taps, window);
    write<output, post_gate>(sums, first);
    write<signal_gradient, pre_gate>(sums, first);
    write<pre_gate_gradient, signal>(sums, first);
  }

  /// It leaves out the zeros beyond the row, whose products with a NaN would be NaN.
  TEXFFT_DEVICE void add_shares(Real (&shares)[Taps], const Real (&window)[Run + Taps - 1], Index first) const {
    Real gated[Run];
    row<signal>().template read<0, Run>(gated, first);
    multiply<pre_gate, 0>(gated, first);
    const auto begin = static_cast<int>(greater(-first, 0));
    const auto end = static_cast<int>(lesser(arguments.length - first, Run + Taps));
#pragma unroll
    for (int j = 0; j < Taps; ++j) {
      Real sum = 0;
#pragma unroll
      for (int i = 0; i < Run; ++i) {
        if (i >= begin && i + j < end) sum += gated[i] * window[i + j];
      }
      shares[j] += sum;
    }
  }

  template <CausalArray By, int Before, int Count>
  TEXFFT_DEVICE void multiply(Real (&values)[Count], Index first) const {
    if constexpr (Causal::has(By)) {
      Real factors[Count];
      row<By>().template read<Before, Run>(factors, first);
#pragma unroll
      for (int i = 0; i < Count; ++i) values[i] *= factors[i];
    }
  }

  template <CausalArray To, CausalArray Gate>
  TEXFFT_DEVICE void write(const Real (&sums)[Run], Index first) const {
    if constexpr (Causal::has(To)) {
      Real gated[Run];
#pragma unroll
      for (int i = 0; i < Run; ++i) gated[i] = sums[i];
      multiply<Gate, 0>(gated, first);
      row<To>().write(gated, first);
    }
  }

  static TEXFFT_DEVICE Real* scratch(const CausalArguments& arguments, Index slice) {
    return static_cast<Real*>(arguments.arrays[static_cast<int>(Slot::scratch)]) + slice * Taps;
  }

  /// Half onto half. Returns whether this is the thread that has the totals.
  static TEXFFT_DEVICE bool add_over_block(Real (&sums)[Taps]) {
    Real* own = reinterpret_cast<Real*>(shared_memory()) + thread_index() * Taps;
    for (int half = block_threads() / 2; half > 0; half /= 2) {
#pragma unroll
      for (int j = 0; j < Taps && thread_index() / half == 1; ++j) own[j] = sums[j];
      block_barrier();
#pragma unroll
      for (int j = 0; j < Taps && thread_index() < half; ++j) sums[j] += own[half * Taps + j];
    }
    return thread_index() == 0;
  }
};

template <class Sums, bool Slices>
TEXFFT_KERNEL(kDirectThreads, 4)
causal_sums(const CausalArguments arguments) {
  if constexpr (Slices) {
    Sums::of_a_slice(arguments);
  } else {
    Sums::of_a_channel(arguments);
  }
}

}  // namespace texfft::detail
