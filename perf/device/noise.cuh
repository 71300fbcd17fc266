#pragma once

#include <texfft/core/device/complex.cuh>

namespace texfft::perf {

/// An endless row of numbers, uniform in [-0.5, 0.5). Each depends on its position alone, so the GPU, the CPU and the
/// references all see the same input without copying it.
struct Noise {
  unsigned long seed;
  /// 24 or 53: few enough for the case's precision to hold every number exactly.
  int bits;
  /// For the half spectrum of a real array: the scalars in one row, else 0. The first bin of a row, and the last if the
  /// length is even, must be their own conjugates, so their last `zeroed` scalars are zero.
  Index row;
  int zeroed;
  bool even;
  Index interleaved = 1;  ///< arrays, whose bins alternate

  /// SplitMix64, entered at any step.
  TEXFFT_HOST_DEVICE double operator()(Index position) const {
    if (row != 0) {
      const Index column = (position / (2 * interleaved) * 2 + position % 2) % row;
      if ((column < 2 || (even && column >= row - 2)) && column % 2 >= 2 - zeroed) return 0;
    }
    unsigned long z = seed + 0x9e3779b97f4a7c15UL * static_cast<unsigned long>(position + 1);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9UL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebUL;
    z = (z ^ (z >> 31)) >> (64 - bits) << (53 - bits);
    return static_cast<double>(static_cast<Index>(z)) * 0x1p-53 - 0.5;
  }
};

}  // namespace texfft::perf
