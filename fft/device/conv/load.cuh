#pragma once

#include <texfft/fft/device/conv/samples.cuh>

namespace texfft::detail {

/// Reads a tile of the signal, continued past its ends. Tiles overlap, so the reads are always cached.
template <class Where, class Tiling, Cache>
struct LoadTile {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const ConvArguments& arguments = worker.block.arguments;
    const Tiling tiling(arguments, Where::offset(worker));
    const auto first = find<Worker>(arguments, tiling, Where::position(worker, 0).first, reach_of(worker));
    if (first.address == nullptr) {
#pragma unroll
      for (int part = 0; part < Tiling::kParts; ++part) load_at_a_border(worker, tiling, part);
      return;
    }
    each_sample<Where, Tiling>(worker, first, arguments.axes[0].signal_stride, [&](auto& point, int, auto sample) {
#pragma unroll
      for (int part = 0; part < Tiling::kParts; ++part) {
        part_of<Tiling::kParts>(point, part) = read(sample + part * signal_half(arguments));
      }
    });
  }

  template <class Worker>
  static TEXFFT_DEVICE void request(const Worker& worker) {
    const ConvArguments& arguments = worker.block.arguments;
    const Tiling tiling(arguments, Where::offset(worker));
    const auto sample = find<Worker>(arguments, tiling, Where::position(worker, 0).value(), 0);
    if (sample.address == nullptr) return;
#pragma unroll
    for (int part = 0; part < Tiling::kParts; ++part) (sample + part * signal_half(arguments)).request();
  }

 private:
  template <class Worker>
  using Signal = Samples<Slot::input, typename Worker::Real, Tiling>;

  static TEXFFT_DEVICE auto read(auto sample) { return sample.template load<Cache::reused>(); }

  static TEXFFT_DEVICE int distance(const auto& worker, int i) { return distance_of<Where, Tiling>(worker, i); }

  template <class Worker>
  static TEXFFT_DEVICE int reach_of(const Worker& worker) {
    return distance(worker, Worker::kPoints - 1);
  }

  static TEXFFT_DEVICE Index signal_half(const ConvArguments& arguments) {
    return Tiling::kHalf * Tiling::stride(arguments.axes[Tiling::kLast].signal_stride, Tiling::kLast);
  }

  /// The point at `position`, or null unless the signal holds all parts of it and of those up to `reach` beyond it.
  template <class Worker>
  static TEXFFT_DEVICE Signal<Worker> find(const ConvArguments& arguments, const Tiling& tiling, int position,
                                           int reach) {
    Index offset = tiling.signal_offset;
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < Tiling::kRank; ++axis) {
      const TiledAxis& tiled = arguments.axes[axis];
      const Index sample = tiled.origin + tiling.along(arguments, axis, 0, position);
      const int beyond = (axis == 0 ? reach : 0) + (axis == Tiling::kLast ? Tiling::kHalf : 0);
      inside &= sample >= 0 && sample < tiled.signal - beyond;
      offset += sample * Tiling::stride(tiled.signal_stride, axis);
    }
    return inside ? Signal<Worker>::at(arguments, offset) : Signal<Worker>{};
  }

  /// A thread's samples of one part: `first + distance(i)` along the slowest axis, which starts at `start`.
  template <class Worker>
  struct Column {
    Signal<Worker> start;
    bool zeros;  ///< it lies beyond a border of zeros of another axis
    Index stride;
    Index first;
    int part;
  };

  template <class Worker>
  static TEXFFT_DEVICE void load_at_a_border(Worker& worker, const Tiling& tiling, int part) {
    const ConvArguments& arguments = worker.block.arguments;
    const int position = Where::position(worker, 0).first;
    const TiledAxis& slowest = arguments.axes[0];
    Column<Worker> column = {Signal<Worker>::at(arguments, tiling.signal_offset), false,
                             Tiling::stride(slowest.signal_stride, 0),
                             slowest.origin + tiling.along(arguments, 0, part, position), part};
#pragma unroll
    for (int axis = 1; axis < Tiling::kRank; ++axis) {
      const TiledAxis& across = arguments.axes[axis];
      const Index sample =
          fold(arguments.border, across.origin + tiling.along(arguments, axis, part, position), across.signal);
      column.zeros |= sample < 0;
      column.start = column.start + (sample < 0 ? 0 : sample) * Tiling::stride(across.signal_stride, axis);
    }
    const bool inside = column.first >= 0 && column.first + reach_of(worker) < slowest.signal;
    if (inside || period_of(arguments.border, slowest.signal) == 0) {
      load_clamped(worker, column);
    } else {
      load_periodic(worker, column);
    }
  }

  /// Reads the nearest sample that exists, and then puts in the zeros. Counted from the first such, all fits 32 bits.
  template <class Worker>
  static TEXFFT_DEVICE void load_clamped(Worker& worker, const Column<Worker>& column) {
    const Index extent = worker.block.arguments.axes[0].signal;
    const Index nearest = clamped<Index>(column.first, 0, extent - 1);
    const auto skipped = static_cast<int>(clamped<Index>(nearest - column.first, -1, reach_of(worker) + 1));
    const auto last = static_cast<int>(clamped<Index>(extent - 1 - nearest, 0, reach_of(worker)));
    const Signal<Worker> start = column.start + nearest * column.stride;
    worker.each([&](auto& point, int i) {
      part_of<Tiling::kParts>(point, column.part) =
          read(start + clamped(distance(worker, i) - skipped, 0, last) * column.stride);
    });
    if (worker.block.arguments.border != Border::zero) return;
    worker.each([&](auto& point, int i) {
      const bool exists = !column.zeros && distance(worker, i) >= skipped && distance(worker, i) - skipped <= last;
      if (!exists) part_of<Tiling::kParts>(point, column.part) = {};
    });
  }

  template <class Worker>
  static TEXFFT_DEVICE void load_periodic(Worker& worker, const Column<Worker>& column) {
    const ConvArguments& arguments = worker.block.arguments;
    Index samples[Worker::kPoints];
#pragma unroll 1  // each `fold` holds a long division
    for (int i = 0; i < Worker::kPoints; ++i) {
      samples[i] = fold(arguments.border, column.first + distance(worker, i), arguments.axes[0].signal);
    }
    worker.each([&](auto& point, int i) {
      part_of<Tiling::kParts>(point, column.part) = read(column.start + samples[i] * column.stride);
    });
  }
};

}  // namespace texfft::detail
