#pragma once

// Where the twiddles of a pass stand in a launch's table of roots, if a length is no power of two.
//
// A stage of prime p, with D points of the pass done, needs exp(-2 j pi r k / (D p)) for 0 < r < p and k < D. That is
// entry r D + k, so the stages of a pass of N points fill entries 1 to N - 1 with no gap, and neighbouring threads read
// neighbouring entries. For p = 2 this is the staged layout.
//
// After earlier passes of O points, a line with outer index o also needs exp(-2 j pi r o / (O D p)). Those follow, as a
// row over o for each stage and r.

#include <texfft/core/device/integers.cuh>
#include <texfft/lut/device/staged.cuh>

namespace texfft::detail {

/// Stands for a pass's first entry where its axis is a power of two, which needs no such table.
inline constexpr int kBinaryRoots = -1;

/// The prime of the next stage, of a run that has `rest` points to go. Twos come last, where their butterflies absorb
/// the most twiddles.
TEXFFT_HOST_DEVICE constexpr int next_prime(int rest) {
  int prime = 2;
  while (rest >= prime * prime) rest % prime == 0 ? rest /= prime : ++prime;
  return rest;
}

/// The rows of outer twiddles that the stages of the first `done` points take.
TEXFFT_HOST_DEVICE constexpr int outer_rows(int done) {
  int rows = 0;
  for (; done > 1; done /= next_prime(done)) rows += next_prime(done) - 1;
  return rows;
}

/// The entries of a row over `count` indices, which is split if that is over kTwiddleColumns: see Twiddles::root.
TEXFFT_HOST_DEVICE constexpr int row_entries(Index count) {
  return static_cast<int>(count <= kTwiddleColumns ? count : kTwiddleColumns + ceil_div(count, kTwiddleColumns));
}

}  // namespace texfft::detail
