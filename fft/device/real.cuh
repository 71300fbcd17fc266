#pragma once

// Loads and stores of real arrays, and of the spectra of those of odd length.
//
// An even length packs two reals into a point: see half_spectrum.cuh. An odd one keeps half of its first pass's outputs
// (see tile_shape.cuh), so later passes have half the lines, and the last store mirrors what lies past the middle.
//
// The other way, a Hermitian sequence a + j b has an even a and an odd b. If H is the spectrum of the reals a + b, then
// its own is Re H - Im H at n, and Re H + Im H at -n. So it runs as a real transform too, as Hartley's does.

#include <texfft/fft/device/pass.cuh>

namespace texfft::detail {

template <class Where, class Axis, Cache Use>
struct LoadReals {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto axis = Axis::template of<typename Worker::Real, Where>(worker);
    worker.each([&](auto& point, int i) { point = {axis.template load<Use>(Where::position(worker, i)), 0}; });
  }

  template <class Worker>
  static TEXFFT_DEVICE void request(const Worker& worker) {
    Axis::template of<typename Worker::Real, Where>(worker).request(Where::position(worker, 0).value());
  }
};

template <class Where, class Axis, Cache Use>
struct StoreReals {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if (!worker.live) return;
    const auto axis = Axis::template of<typename Worker::Real, Where>(worker);
    worker.each_in_order([&](auto point, int i) { axis.template store<Use>(Where::position(worker, i), point.re); });
  }
};

/// Completes a Hermitian sequence of odd `Length` from its first half. The imaginary part of point 0 is ignored.
///
/// Bluestein's algorithm takes the first half twice and zeros for the second, which has the same real part as a result.
template <class Where, class Axis, Cache Use, class Length>
struct LoadHermitian {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto axis = Axis::template of<typename Worker::Point, Where>(worker);
    const auto length = static_cast<int>(Length::of(worker.block.arguments));
    worker.each([&](auto& point, int i) {
      const Position at = Where::position(worker, i);
      // Most of a thread's points are known to lie in one half, unless it moves single points for others.
      const bool may_be_mirrored =
          Worker::kPoints == 1 || at.ahead + Worker::Tile::kLineThreads * Where::kStep > length / 2;
      const bool mirrored = at.ahead > length / 2 || (may_be_mirrored && at.value() > length / 2);
      if constexpr (kIsFixed<Length>) {
        point = axis.template load<Use>(mirrored ? length - at : at);
        point.im = at.ahead == 0 && at.first == 0 ? 0 : mirrored ? -point.im : point.im;
      } else {
        point = {};
        if (at.ahead > Length::kMost / 2 || mirrored) return;
        point = axis.template load<Use>(at);
        point = at.ahead == 0 && at.first == 0 ? decltype(point + point){point.re, 0} : point + point;
      }
    });
  }

  /// The second half of the positions asks for the first again.
  template <class Worker>
  static TEXFFT_DEVICE void request(const Worker& worker) {
    const int position = Where::position(worker, 0).value();
    if (2 * position < Length::of(worker.block.arguments)) {
      Axis::template of<typename Worker::Point, Where>(worker).request(position);
    }
  }
};

/// Makes the reals a + b of a Hermitian sequence.
struct AddParts {
  static TEXFFT_DEVICE void apply(auto& worker) {
    worker.each([](auto& point, int /*i*/) { point = {point.re + point.im, 0}; });
  }
};

/// Whether a point also stands for its mirror image. The first pass had `Period` points, and the multiples of that are
/// all there.
template <int Period, int Length>
TEXFFT_DEVICE bool stands_for_two(Position at) {
  return Period == Length ? at.value() != 0 : at.first % Period != 0;
}

/// Stores the first half of a Hermitian spectrum of odd `Length`.
template <class Where, class Axis, Cache Use, int Length, int Period>
struct StoreHermitian {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if (!worker.live) return;
    const auto axis = Axis::template of<typename Worker::Point, Where>(worker);
    worker.each_in_order([&](auto point, int i) {
      const Position at = Where::position(worker, i);
      if (at.ahead <= Length / 2 && at.value() <= Length / 2) {
        axis.template store<Use>(at, point);
      } else if (stands_for_two<Period, Length>(at)) {
        axis.template store<Use>({Length - at.first, -at.ahead}, conjugate(point));
      }
    });
  }
};

/// Stores the `Length` reals that H gives.
template <class Where, class Axis, Cache Use, int Length, int Period>
struct StoreHartley {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if (!worker.live) return;
    const auto axis = Axis::template of<typename Worker::Real, Where>(worker);
    worker.each_in_order([&](auto point, int i) {
      const Position at = Where::position(worker, i);
      axis.template store<Use>(at, point.re - point.im);
      if (stands_for_two<Period, Length>(at)) {
        axis.template store<Use>({Length - at.first, -at.ahead}, point.re + point.im);
      }
    });
  }
};

/// Point m is x[2 m] + j x[2 m + 1].
template <class Where, class Axis, Cache Use>
struct LoadPairs {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto axis = Axis::template of<typename Worker::Real, Where, 2>(worker);
    if (axis.has_pairs()) {
      worker.each([&](auto& point, int i) { point = axis.pairs().template load<Use>(Where::position(worker, i)); });
    } else {
      worker.each([&](auto& point, int i) {
        const Position at = Where::position(worker, i);
        point = {axis.template load<Use>(2 * at), axis.template load<Use>(2 * at + 1)};
      });
    }
  }

  template <class Worker>
  static TEXFFT_DEVICE void request(const Worker& worker) {
    Axis::template of<typename Worker::Real, Where>(worker).request(2 * Where::position(worker, 0).value());
  }
};

template <class Where, class Axis, Cache Use>
struct StorePairs {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if (!worker.live) return;
    const auto axis = Axis::template of<typename Worker::Real, Where, 2>(worker);
    if (axis.has_pairs()) {
      worker.each_in_order(
          [&](auto point, int i) { axis.pairs().template store<Use>(Where::position(worker, i), point); });
    } else {
      worker.each_in_order([&](auto point, int i) {
        axis.template store<Use>(2 * Where::position(worker, i), point.re);
        axis.template store<Use>(2 * Where::position(worker, i) + 1, point.im);
      });
    }
  }
};

}  // namespace texfft::detail
