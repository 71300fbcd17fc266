#pragma once

#include <texfft/conv/device/samples.cuh>

namespace texfft::detail {

/// Stores the points that the wrap-around has not touched and that lie within the output.
template <class Where, class Tiling, Cache>
struct StoreTile {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if (!worker.live) return;
    const ConvArguments& arguments = worker.block.arguments;
    const Tiling tiling(arguments, Where::offset(worker));
    const int position = Where::position(worker, 0).first;
    Index offset = tiling.output_offset;
#pragma unroll
    for (int axis = 0; axis < Tiling::kRank; ++axis) {
      const TiledAxis& tiled = arguments.axes[axis];
      offset += (tiling.along(arguments, axis, 0, position) - tiled.lead) * Tiling::stride(tiled.output_stride, axis);
    }
    auto sample = Samples<Slot::output, typename Worker::Real, Tiling>::at(arguments, offset);
    const Index half = Tiling::kHalf * Tiling::stride(arguments.axes[Tiling::kLast].output_stride, Tiling::kLast);
    const unsigned kept[] = {kept_points(worker, tiling, 0), kept_points(worker, tiling, Tiling::kParts - 1)};
    worker.each([&](auto& point, int i) {
#pragma unroll
      for (int part = 0; part < Tiling::kParts; ++part) {
        if ((kept[part] >> i & 1) == 0) continue;
        (sample + part * half).template store<Cache::streaming>(part_of<Tiling::kParts>(point, part));
      }
      sample = sample + point_distance<Where, Tiling>(worker) * Tiling::stride(arguments.axes[0].output_stride, 0);
    });
  }

 private:
  /// Bit i says whether this part of the thread's point i is stored.
  template <class Worker>
  static TEXFFT_DEVICE unsigned kept_points(const Worker& worker, const Tiling& tiling, int part) {
    const ConvArguments& arguments = worker.block.arguments;
    const int position = Where::position(worker, 0).first;
    const int distance = point_distance<Where, Tiling>(worker);
    const auto points_before = [&](auto samples) {
      const auto within = clamped<decltype(samples)>(samples, 0, distance * Worker::kPoints);
      return static_cast<unsigned>((1UL << (static_cast<unsigned>(within) + distance - 1) / distance) - 1);
    };
    unsigned kept = ~0U;
#pragma unroll
    for (int axis = 0; axis < Tiling::kRank; ++axis) {
      const TiledAxis& tiled = arguments.axes[axis];
      const int early = tiled.lead - Tiling::coordinate(position, axis, part);
      const Index left = tiled.output + tiled.lead - tiling.along(arguments, axis, part, position);
      kept &= axis == 0 ? points_before(left) & ~points_before(early) : early <= 0 && left > 0 ? ~0U : 0U;
    }
    return kept;
  }
};

}  // namespace texfft::detail
