#pragma once

// What the benchmark's kernels and the host code that launches them must agree on.

#include <texfft/core/device/complex.cuh>

namespace texfft::perf {

/// In a block of every kernel here.
inline constexpr int kThreads = 256;

/// Four transforms of N points multiply by N^2, so nine give N^4 times the result of one, which can be checked.
inline constexpr int kOnChipTransforms = 9;

struct Squares {
  double error, expected;

  friend TEXFFT_HOST_DEVICE Squares operator+(Squares a, Squares b) {
    return {a.error + b.error, a.expected + b.expected};
  }
};

/// Overlap-save along one axis. Element `u` of tile `t` is sample `t step + u - lead` of the signal; after the circular
/// convolution, element `skip + u` is output `t step + u`, for `u < step`.
struct TileAxis {
  Index extent = 1;  ///< of the signal and the output
  Index tile = 1;
  Index step = 1;
  Index count = 1;
  Index lead = 0;
  Index skip = 0;
};

/// Tiles lie end to end, in C order. A signal is an image of one row, and an image is a volume of one plane.
struct Tiling {
  TileAxis z, y, x;
};

/// Elements of one tile that a block moves.
inline constexpr int kTileChunk = 8 * kThreads;

/// The block of the direct sum. A thread sums `kRun` neighbouring outputs of one row.
struct DirectBlock {
  /// Odd, so that a warp's windows start in different banks of shared memory.
  static constexpr int kRun = 15;

  int taps_y, taps_x;

  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int rows() const { return taps_y == 1 ? 1 : 32; }
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int columns() const { return kThreads / rows() * kRun; }
  /// Of the window in shared memory. The halo is whole turns of the 32 banks, so rows keep the threads' banks apart.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int pitch() const { return columns() + (taps_x + 30) / 32 * 32; }
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int window() const { return (rows() + taps_y - 1) * pitch(); }
};

/// A batch and up to three axes, slowest first.
struct StridedAxes {
  int count;
  Index extents[4];
  Index strides[4];
};

}  // namespace texfft::perf
