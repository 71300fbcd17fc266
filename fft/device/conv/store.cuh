#pragma once

#include <texfft/fft/device/conv/samples.cuh>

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
    const auto first = Samples<Slot::output, typename Worker::Real, Tiling>::at(arguments, offset);
    const Index half = Tiling::kHalf * Tiling::stride(arguments.axes[Tiling::kLast].output_stride, Tiling::kLast);
    const Kept<Worker> kept[] = {{worker, tiling, 0}, {worker, tiling, Tiling::kParts - 1}};
    each_sample<Where, Tiling>(worker, first, arguments.axes[0].output_stride, [&](auto& point, int i, auto sample) {
#pragma unroll
      for (int part = 0; part < Tiling::kParts; ++part) {
        if (!kept[part].has(worker, i)) continue;
        (sample + part * half).template store<Cache::streaming>(part_of<Tiling::kParts>(point, part));
      }
    });
  }

 private:
  /// Which of a thread's points have one part stored: those whose `distance_of` lies in [from, to).
  template <class Worker>
  class Kept {
   public:
    TEXFFT_DEVICE Kept(const Worker& worker, const Tiling& tiling, int part) {
      const ConvArguments& arguments = worker.block.arguments;
      const int position = Where::position(worker, 0).first;
      const int end = distance_of<Where, Tiling>(worker, Worker::kPoints);
#pragma unroll
      for (int axis = 0; axis < Tiling::kRank; ++axis) {
        const TiledAxis& tiled = arguments.axes[axis];
        const int early = tiled.lead - Tiling::coordinate(position, axis, part);
        const Index left = tiled.output + tiled.lead - tiling.along(arguments, axis, part, position);
        if (axis == 0) {
          from_ = clamped(early, 0, end);
          to_ = static_cast<int>(clamped<Index>(left, 0, end));
        } else if (early > 0 || left <= 0) {
          to_ = 0;
        }
      }
    }

    [[nodiscard]] TEXFFT_DEVICE bool has(const Worker& worker, int i) const {
      if constexpr (Worker::Tile::kUniform) {  // its points lie evenly, so one mask saves two comparisons for each
        const auto step = static_cast<unsigned>(distance_of<Where, Tiling>(worker, 1));
        const auto before = [&](unsigned end) { return static_cast<unsigned>((1UL << (end + step - 1) / step) - 1); };
        return ((before(to_) & ~before(from_)) >> i & 1) != 0;
      } else {
        const int distance = distance_of<Where, Tiling>(worker, i);
        return distance >= from_ && distance < to_;
      }
    }

   private:
    int from_ = 0;
    int to_ = 0;
  };
};

}  // namespace texfft::detail
