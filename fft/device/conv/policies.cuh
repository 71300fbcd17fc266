#pragma once

// The policies of overlap-save.

#include <texfft/fft/device/coalesce.cuh>
#include <texfft/fft/device/conv/load.cuh>
#include <texfft/fft/device/conv/store.cuh>

namespace texfft::detail {

/// Multiplies point n of the last axis's W by exp(j pi n / 2 W), before the transforms and again after them.
///
/// That turns their product modulo X^W - 1 into one modulo X^W - j, in which a point's imaginary part stands W samples
/// after its real part. So W complex points convolve 2 W real ones, with no post-processing. What wraps round has the
/// wrong sign, and overlap-save discards it anyway.
template <class Where, class Tiling>
struct Twist {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto turn = [&](int i) {
      const int n = Tiling::coordinate(Where::position(worker, i).value(), Tiling::kLast);
      if constexpr (is_power_of_two(Tiling::kLastLength)) {
        constexpr int kStages = ceil_log2(Tiling::kLastLength);
        return conjugate(worker.block.twiddles.template at<kStages>(kStages + 1, n));
      } else {
        const auto table = Axis<Slot::turns, Fixed<1>>::at<typename Worker::Point>(worker.block.arguments, 0);
        return conjugate(table.template load<Cache::reused>({n, 0}));
      }
    };
    const auto first = turn(0);
    worker.each([&](auto& point, int i) {
      if constexpr (Tiling::kRank > 1) {
        point = point * first;
      } else if constexpr (is_power_of_two(Tiling::kLastLength) &&
                           Worker::kPoints < kLargestRadix) {  // measured faster than fetching each
        point = point * first * conjugate(fixed_root<typename Worker::Real, 4 * Worker::kPoints>(i));
      } else {
        point = point * turn(i);
      }
    });
  }
};

/// Multiplies by the spectrum of the tile's own filter.
template <class Where, class Tiling>
struct MultiplyByFilter {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Spectrum = Axis<Slot::spectrum, Fixed<1>>;
    const Tiling tiling(worker.block.arguments, Where::offset(worker));
    const auto spectrum = Spectrum::at<typename Worker::Point>(worker.block.arguments, tiling.spectrum_offset);
    worker.each(
        [&](auto& point, int i) { point = point * spectrum.template load<Cache::reused>(Where::position(worker, i)); });
  }
};

}  // namespace texfft::detail
