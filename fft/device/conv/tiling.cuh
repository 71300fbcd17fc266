#pragma once

#include <texfft/fft/device/address.cuh>
#include <texfft/fft/device/conv/arguments.cuh>

namespace texfft::detail {

TEXFFT_HOST_DEVICE constexpr int first_of(int first, auto... /*rest*/) { return first; }

TEXFFT_HOST_DEVICE constexpr int last_of(int first, auto... rest) {
  ((first = rest), ...);
  return first;
}

/// Tiles of `Lengths` points along each axis. To the passes they look like a dense array of tiles,
/// `Filters` copies of each; this finds a tile's place in the real arrays.
///
/// A tile of a real signal has two `Parts`. It is twice as long along the last axis, and its halves ride as the real
/// and imaginary parts: see `Twist`.
template <int Parts, int Contiguous, int SignalAxes, int BankAxes, unsigned Filters, int... Lengths>
struct Tiling {
  /// How the array stores a real number.
  template <class Real>
  using Number = Real;

  static constexpr int kParts = Parts;
  static constexpr int kRank = sizeof...(Lengths);
  static constexpr int kLast = kRank - 1;

  static constexpr int kLastLength = last_of(Lengths...);
  /// From the first part of a point to the last, along the last axis.
  static constexpr int kHalf = (Parts - 1) * kLastLength;

  unsigned tile[kRank];
  Index signal_offset = 0;
  Index output_offset = 0;
  Index spectrum_offset = 0;

  TEXFFT_DEVICE Tiling(const ConvArguments& arguments, Index offset) {
    const auto copy = static_cast<unsigned long>(offset) / (1UL * ... * Lengths);
    auto number = static_cast<unsigned>(copy / Filters);
    auto filter = static_cast<unsigned>(copy % Filters);
#pragma unroll
    for (int axis = kLast; axis >= 0; --axis) {
      tile[axis] = axis == 0 && SignalAxes == 0 ? number : arguments.axes[axis].tiles.take(number);
    }
#pragma unroll
    for (int axis = 0; axis < SignalAxes + BankAxes; ++axis) {
      const BatchAxis& batch = arguments.batch[axis];
      const unsigned index = batch.extent.take(axis < SignalAxes ? number : filter);
      signal_offset += index * batch.signal_stride;
      output_offset += index * batch.output_stride;
      spectrum_offset += index * batch.spectrum_stride;
    }
  }

  /// Along `axis`, of part `part` of the point at `position` in the tile.
  static TEXFFT_DEVICE int coordinate(int position, int axis, int part = 0) {
    constexpr unsigned kSlice = (Lengths * ...) / first_of(Lengths...);
    const auto place = static_cast<unsigned>(position);
    // Each divisor is a constant, also where the compiler does not unroll the loop over `axis`.
    const unsigned own = axis == 0       ? place / kSlice
                         : axis == kLast ? place % kLastLength
                                         : place % kSlice / kLastLength;
    return static_cast<int>(own) + (axis == kLast ? part * kHalf : 0);
  }

  /// `t step + p` along `axis`, for that point of a part.
  [[nodiscard]] TEXFFT_DEVICE Index along(const ConvArguments& arguments, int axis, int part, int position) const {
    return static_cast<Index>(static_cast<unsigned long>(tile[axis]) *
                              static_cast<unsigned>(arguments.axes[axis].step)) +
           coordinate(position, axis, part);
  }

  /// A stride along `axis`, known to the compiler where it is 1.
  static TEXFFT_DEVICE Index stride(int given, int axis) { return Contiguous != 0 && axis == kLast ? 1 : given; }
};

/// `Narrow<Stored>::Tiles` is the tiling of an array in one of the formats of core/device/narrow.cuh.
template <class Stored>
struct Narrow {
  template <int... Values>
  struct Tiles : Tiling<Values...> {
    using Tiling<Values...>::Tiling;
    template <class Real>
    using Number = Stored;
  };
};

}  // namespace texfft::detail
