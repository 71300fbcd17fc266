#pragma once

// Convolution by its definition. A block stages its window of the signal in shared memory; a thread slides the filter
// over a run of outputs in registers, so that one load feeds about five multiplications.

#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/conv/border.cuh>
#include <texfft/perf/device/shapes.cuh>

namespace texfft::perf {

using detail::multiply_add;

template <class Real>
TEXFFT_DEVICE Complex<Real> multiply_add(Complex<Real> a, Complex<Real> b, Complex<Real> c) {
  return {multiply_add(a.re, b.re, multiply_add(-a.im, b.im, c.re)),
          multiply_add(a.re, b.im, multiply_add(a.im, b.re, c.im))};
}

/// sums[i] += the sum over j < Taps of flipped[j] window[i + j].
template <int Taps, class T>
TEXFFT_DEVICE void slide(T (&sums)[DirectBlock::kRun], const T* window, const T* flipped) {
#pragma unroll
  for (int j = 0; j < Taps; ++j) {
#pragma unroll
    for (int i = 0; i < DirectBlock::kRun; ++i) sums[i] = multiply_add(flipped[j], window[i + j], sums[i]);
  }
}

/// `same` mode. Shared memory holds the window, then the flipped filter.
template <class T, int TapsY, int TapsX, detail::Border Border>
TEXFFT_KERNEL(kThreads, 2)
direct_sum(const T* signal, const T* filter, T* output, Index height, Index width) {
  constexpr DirectBlock kBlock{TapsY, TapsX};
  constexpr int kPitch = kBlock.pitch();
  constexpr int kColumns = kBlock.columns();
  constexpr int kWindow = kBlock.window();
  constexpr int kRun = DirectBlock::kRun;
  constexpr int kUnrolled = 16;
  const int thread = detail::thread_index();
  const auto across = static_cast<unsigned>((width + kColumns - 1) / kColumns);
  const Index top = Index{detail::block_index() / across} * kBlock.rows();
  const Index left = Index{detail::block_index() % across} * kColumns;
  T* window = reinterpret_cast<T*>(detail::shared_memory());
  T* flipped = window + kWindow;

#pragma unroll 16
  for (int first = 0; first < kWindow; first += kThreads) {
    const int i = first + thread;
    const Index y = detail::fold(Border, top + i / kPitch - TapsY / 2, height);
    const Index x = detail::fold(Border, left + i % kPitch - TapsX / 2, width);
    const T sample = y >= 0 && x >= 0 ? detail::load_read_only(signal + y * width + x) : T{};
    if (i < kWindow) window[i] = sample;
  }
  for (int i = thread; i < TapsY * TapsX; i += kThreads) flipped[i] = filter[TapsY * TapsX - 1 - i];
  detail::block_barrier();

  T sums[kRun] = {};
  const T* mine = window + thread * kRun / kColumns * kPitch + thread * kRun % kColumns;
  for (int y = 0; y < TapsY; ++y, mine += kPitch, flipped += TapsX) {
    int x = 0;
    for (; x + kUnrolled <= TapsX; x += kUnrolled) slide<kUnrolled>(sums, mine + x, flipped + x);
    slide<TapsX % kUnrolled>(sums, mine + x, flipped + x);
  }

  // The sums go back through shared memory, so that a warp stores neighbours.
  detail::block_barrier();
#pragma unroll
  for (int i = 0; i < kRun; ++i) window[thread * kRun + i] = sums[i];
  detail::block_barrier();
#pragma unroll
  for (int turn = 0; turn < kRun; ++turn) {
    const int i = turn * kThreads + thread;
    const Index y = top + i / kColumns;
    const Index x = left + i % kColumns;
    if (y < height && x < width) output[y * width + x] = window[i];
  }
}

}  // namespace texfft::perf
