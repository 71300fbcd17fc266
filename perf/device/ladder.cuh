#pragma once

// The radix-2 FFT in the two forms that lead up to the library's. The textbook's is a bit reversal, then a launch for
// each stage with a thread for each butterfly. The next keeps a transform in shared memory between its stages.

#include <texfft/core/device/integers.cuh>
#include <texfft/lut/device/twiddles.cuh>
#include <texfft/perf/device/arrays.cuh>

namespace texfft::perf {

/// Past a table's columns a twiddle is a product of lookups, as in the library.
template <class Twiddles>
TEXFFT_DEVICE auto twiddle_of(const Twiddles& twiddles, int stage, int i) {
  constexpr int kBits = kTwiddleColumnBits;
  return stage <= kBits       ? twiddles.template at<kBits>(stage, i)
         : stage <= 2 * kBits ? twiddles.template at<2 * kBits>(stage, i)
                              : twiddles.template at<3 * kBits>(stage, i);
}

template <class Real, int Stages>
TEXFFT_KERNEL(kThreads, 1)
reverse_bits(const Complex<Real>* input, Complex<Real>* output, Index points) {
  const Index i = first_element();
  if (i >= points) return;
  unsigned reversed = 0;
#pragma unroll
  for (int bit = 0; bit < Stages; ++bit) reversed |= (static_cast<unsigned>(i) >> bit & 1) << (Stages - 1 - bit);
  output[i] = input[(i >> Stages << Stages) + reversed];
}

/// One stage, in place.
template <class Real, class Twiddles>
TEXFFT_KERNEL(kThreads, 1)
butterflies(Complex<Real>* data, Index count, int stage, TableHandle table) {
  const Twiddles twiddles(table, detail::shared_memory());
  const Index butterfly = first_element();
  if (butterfly >= count) return;
  const Index half = Index{1} << stage;
  const auto i = static_cast<int>(butterfly & (half - 1));
  const Complex<Real> twiddle = twiddle_of(twiddles, stage, i);
  Complex<Real>* pair = data + 2 * butterfly - i;
  const Complex<Real> even = pair[0];
  const Complex<Real> odd = pair[half] * twiddle;
  pair[0] = even + odd;
  pair[half] = even - odd;
}

/// Every stage of the transforms in a block's `Tile` points, in Stockham's order. The first stage reads global memory,
/// and the last writes it. The registers are shared among 64 KiB of tiles.
template <class Real, class Twiddles, int Threads, int Tile>
TEXFFT_KERNEL(Threads, (detail::greater<int>(65536 / (Tile * sizeof(Complex<Real>)), 1)))
stages_in_shared_memory(const Complex<Real>* input, Complex<Real>* output, Index points, TableHandle table) {
  constexpr int kStages = Twiddles::kStages;
  constexpr int kHalf = 1 << (kStages - 1);
  constexpr int kButterflies = Tile / 2 / Threads;
  const Twiddles twiddles(table, detail::shared_memory());
  auto* shared = reinterpret_cast<Complex<Real>*>(detail::shared_memory() + Twiddles::kSharedBytes);
  const Index first = Index{detail::block_index()} * Tile;
  const auto butterflies = static_cast<int>(detail::lesser<Index>(points - first, Tile) / 2);
#pragma unroll
  for (int stage = 0; stage < kStages; ++stage) {
    const Complex<Real>* from = stage == 0 ? input + first : shared;
    Complex<Real>* to = stage == kStages - 1 ? output + first : shared;
    const int span = 1 << stage;
    Complex<Real> even[kButterflies];
    Complex<Real> odd[kButterflies];
#pragma unroll
    for (int turn = 0; turn < kButterflies; ++turn) {
      // Beyond the batch's end, a thread works on copies of the last points, and stores nothing.
      const int butterfly = turn * Threads + detail::thread_index();
      const int read = stage == 0 ? detail::lesser(butterfly, butterflies - 1) : butterfly;
      const Complex<Real>* pair = from + 2 * read - (read & (kHalf - 1));
      even[turn] = pair[0];
      odd[turn] = pair[kHalf] * twiddle_of(twiddles, stage, butterfly & (span - 1));
    }
    if (stage > 0 && stage < kStages - 1) detail::block_barrier();
#pragma unroll
    for (int turn = 0; turn < kButterflies; ++turn) {
      const int butterfly = turn * Threads + detail::thread_index();
      if (stage == kStages - 1 && butterfly >= butterflies) return;
      Complex<Real>* pair = to + 2 * butterfly - (butterfly & (span - 1));
      pair[0] = even[turn] + odd[turn];
      pair[span] = even[turn] - odd[turn];
    }
    if (stage < kStages - 1) detail::block_barrier();
  }
}

}  // namespace texfft::perf
