#pragma once

#include <texfft/fft/device/coalesce.cuh>
#include <texfft/fft/device/policies.cuh>
#include <texfft/perf/device/shapes.cuh>

namespace texfft::perf {

/// Stands in for `Transform`, and runs it `kOnChipTransforms` times between one load and one store. Where the first and
/// the last radix differ, the points go back to the first one's threads through shared memory.
template <class Where, class PassTwiddling, bool Last>
struct RepeatedTransform {
  template <class Worker>
  static TEXFFT_DEVICE auto apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    constexpr bool kSameLayout = Tile::kUniform || Tile::Input::kRadix == Tile::Output::kRadix;
    constexpr bool kLastApart = !Tile::kUniform || (Last && Tile::kIn != Tile::kOut);
#pragma unroll 1
    for (int done = kLastApart ? 1 : 0; done < kOnChipTransforms; ++done) {
      auto after = detail::Transform<Where, PassTwiddling, false>::apply(worker);
      if constexpr (kSameLayout) {
        worker.each([&](auto& point, int i) { point = after.points[i]; });
      } else {
        detail::collect(worker, detail::publish(after));
      }
    }
    if constexpr (kLastApart) return detail::Transform<Where, PassTwiddling, Last>::apply(worker);
  }
};

}  // namespace texfft::perf
