#pragma once

// Overlap-save as cuFFT's callbacks see it: an array of tiles that is never stored. All geometry is constant, so a
// division is a shift or a multiplication.

#include <texfft/perf/device/shapes.cuh>

namespace texfft::perf {

/// What the callbacks find behind cuFFT's `callerInfo`.
struct CallbackArrays {
  const void* signal;
  const void* filter_spectrum;
  void* output;
};

/// The array holds at most 2^31 points. If a `Point` is two of a `Sample`, it carries two real tiles as one complex
/// one. Beyond the signal stand zeros or, with `Nearest`, its edge.
template <class Sample, class Point, Tiling Tiles, bool Nearest>
class Overlap {
 public:
  static TEXFFT_HOST_DEVICE Point load(const Sample* signal, unsigned offset) {
    if constexpr (kPaired) {
      return {read(signal, place(offset, 0)), read(signal, place(offset, 1))};
    } else {
      return read(signal, place(offset, 0));
    }
  }

  static TEXFFT_HOST_DEVICE void store(Sample* output, unsigned offset, Point value) {
    if constexpr (kPaired) {
      write(output, place(offset, 0), value.re);
      write(output, place(offset, 1), value.im);
    } else {
      write(output, place(offset, 0), value);
    }
  }

 private:
  static constexpr bool kPaired = sizeof(Point) > sizeof(Sample);
  static constexpr unsigned kWidth = Tiles.x.tile, kArea = Tiles.y.tile * kWidth, kSize = Tiles.z.tile * kArea;
  static constexpr unsigned kAcross = Tiles.x.count, kDown = Tiles.y.count;

  /// Along one axis: which tile, and which of its elements. A position before the start wraps to a huge one.
  template <TileAxis Axis>
  struct Coordinate {
    static constexpr unsigned kExtent = Axis.extent, kStep = Axis.step, kLead = Axis.lead, kSkip = Axis.skip;
    unsigned tile, element;

    [[nodiscard]] TEXFFT_HOST_DEVICE unsigned source() const {
      const unsigned position = tile * kStep + element - kLead;
      if (!Nearest || position < kExtent) return position;
      return static_cast<int>(position) < 0 ? 0 : kExtent - 1;
    }
    [[nodiscard]] TEXFFT_HOST_DEVICE unsigned target() const { return tile * kStep + element - kSkip; }
    [[nodiscard]] TEXFFT_HOST_DEVICE bool has_source() const { return Nearest || source() < kExtent; }
    [[nodiscard]] TEXFFT_HOST_DEVICE bool has_target() const { return element - kSkip < kStep && target() < kExtent; }
  };

  struct Place {
    Coordinate<Tiles.z> z;
    Coordinate<Tiles.y> y;
    Coordinate<Tiles.x> x;
  };

  /// The partner of an odd last tile lies beyond the output.
  static TEXFFT_HOST_DEVICE Place place(unsigned offset, unsigned partner) {
    const unsigned tile = offset / kSize * (kPaired ? 2 : 1) + partner;
    const unsigned row = Tiles.z.count * kDown == 1 ? 0 : tile / kAcross;
    const unsigned layer = Tiles.z.count == 1 ? 0 : row / kDown;
    return {{layer, offset % kSize / kArea},
            {row - layer * kDown, offset % kArea / kWidth},
            {tile - row * kAcross, offset % kWidth}};
  }

  static TEXFFT_HOST_DEVICE unsigned index(unsigned z, unsigned y, unsigned x) {
    return (z * Coordinate<Tiles.y>::kExtent + y) * Coordinate<Tiles.x>::kExtent + x;
  }

  /// It loads in any case, so that no branch keeps a thread's loads from being in flight together.
  static TEXFFT_HOST_DEVICE Sample read(const Sample* signal, Place at) {
    const bool exists = at.z.has_source() && at.y.has_source() && at.x.has_source();
    const Sample value = signal[exists ? index(at.z.source(), at.y.source(), at.x.source()) : 0];
    return exists ? value : Sample{};
  }

  static TEXFFT_HOST_DEVICE void write(Sample* output, Place at, Sample value) {
    if (at.z.has_target() && at.y.has_target() && at.x.has_target())
      output[index(at.z.target(), at.y.target(), at.x.target())] = value;
  }
};

}  // namespace texfft::perf
