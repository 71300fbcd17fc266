#pragma once

// A real transform of 2 H points is a complex one of H pairs, and one step that mixes point m with point H - m. With
// a the point, b the conjugate of its mirror image, and w = exp(-j pi m / H):
//
//     post-processing, real to complex:  X[m] = ((a + b) - j w (a - b)) / 2  =  b + (1 - j w) (a - b) / 2
//     pre-processing, complex to real:   Z[m] =  (a + b) + j w (a - b)       =  2 a - (1 - j w) (a - b)
//
// On the right, the product has under a fifth of the result's power on average, so that only the last sum rounds much.
//
// H is `Half`: `Fixed`, or a `ChirpLength`, and the line then runs on past H.

#include <texfft/fft/device/coalesce.cuh>
#include <texfft/fft/device/policies.cuh>

namespace texfft::detail {

/// factor (1 - j w) z, given `factor` times w.
template <class Real>
TEXFFT_DEVICE Complex<Real> weighed(Complex<Real> z, Complex<Real> w, Real factor) {
  return plus_product(z * (factor + w.im), w.re, quarter_turn(z));
}

template <class Real>
TEXFFT_DEVICE Complex<Real> preprocessed(Complex<Real> a, Complex<Real> b, Complex<Real> w) {
  return plus_product(weighed(b - a, w, Real{1}), Real{2}, a);
}

/// Times 2 `factor`, given `factor` times w.
template <class Real>
TEXFFT_DEVICE Complex<Real> postprocessed(Complex<Real> a, Complex<Real> b, Complex<Real> w, Real factor) {
  return plus_product(weighed(a - b, w, factor), 2 * factor, b);
}

/// `factor` times w, for each of a thread's points. The points of a butterfly lie evenly over H, so their w are one
/// twiddle turned by constants. Around a chirp they do not, and come from a table of the plan's.
template <class Where, class Half, int Roots, class Worker>
class HalfTurns {
  using Real = typename Worker::Real;
  using Point = typename Worker::Point;
  using Layout = typename Worker::Layout;
  static constexpr bool kOneButterfly = kIsFixed<Half> && Layout::kRadix == Half::kMost;

 public:
  TEXFFT_DEVICE HalfTurns(const Worker& worker, Real factor) : worker_(worker), factor_(factor) {
    if constexpr (kIsFixed<Half> && !kOneButterfly) {
#pragma unroll
      for (int turn = 0; turn < Layout::kTurns; ++turn) {
        if (Layout::has_turn(worker.seat.thread, turn))
          first_[turn] = fetch(Where::position(worker, turn).value()) * factor;
      }
    }
  }

  TEXFFT_DEVICE Point operator()(int i) const {
    if constexpr (kOneButterfly) return fixed_root<Real, 2 * Layout::kRadix>(i) * factor_;
    if constexpr (kIsFixed<Half>) return turned<2 * Layout::kRadix>(first_[i % Layout::kTurns], i / Layout::kTurns);
    const auto table = Axis<Slot::turns, Fixed<1>>::at<Point>(worker_.block.arguments, 0);
    return table.template load<Cache::reused>(Where::position(worker_, i)) * factor_;
  }

 private:
  [[nodiscard]] TEXFFT_DEVICE Point fetch(int m) const {
    constexpr Index kBound = Half::kMost / Layout::kRadix;
    if constexpr (Roots == kBinaryRoots) {
      constexpr int kStage = ceil_log2(Half::kMost);
      return worker_.block.twiddles.template at<ceil_log2(kBound)>(kStage, m);
    } else {
      return worker_.block.twiddles.template root<Real, (kBound > kTwiddleColumns)>(Roots, m, 1, 2 * Half::kMost,
                                                                                    kBound);
    }
  }

  const Worker& worker_;
  Real factor_;
  Point first_[Layout::kTurns] = {};
};

template <class Half>
TEXFFT_DEVICE bool is_past(Position at, int half) {
  return !kIsFixed<Half> && (at.ahead >= Half::kMost || at.first >= half - at.ahead);
}

/// Reads each point of the half spectrum and its mirror image. The imaginary parts of points 0 and H are ignored.
template <class Where, class Axis, Cache Use, class Half, int Roots, bool Conjugated>
struct LoadHalfSpectrum : Load<Where, Axis, Use> {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto axis = Axis::template of<typename Worker::Point, Where>(worker);
    const auto half = static_cast<int>(Half::of(worker.block.arguments));
    const HalfTurns<Where, Half, Roots, Worker> turns(worker, 1);
    worker.each([&](auto& point, int i) {
      const Position at = Where::position(worker, i);
      point = {};
      if (is_past<Half>(at, half)) return;
      auto a = axis.template load<Use>(at);
      auto b = axis.template load<Use>({half - at.first, -at.ahead});
      (Conjugated ? a : b).im *= -1;
      if (i == 0 && at.first == 0) a.im = b.im = 0;
      point = preprocessed(a, b, turns(i));
    });
  }
};

/// Stores the H + 1 points of the half spectrum. Mirror images are traded through shared memory, unless one thread
/// holds the whole transform.
template <class Where, class Axis, Cache Use, class Half, int Roots, bool Scaled>
struct StoreHalfSpectrum {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if constexpr (kIsFixed<Half> && Worker::Tile::kLineThreads == 1 && Worker::kPoints == Half::kMost) {
      const Worker unmixed = worker;
      store(worker, [&](int i) { return unmixed.points[(Half::kMost - i) % Half::kMost]; });
    } else {
      finish(worker, publish(worker));
    }
  }

  template <class Worker>
  static TEXFFT_DEVICE void finish(Worker& worker, const typename Worker::Point* shared) {
    using Tile = typename Worker::Tile;
    constexpr int kColumns = Worker::Lines::kColumns;
    const auto half = static_cast<int>(Half::of(worker.block.arguments));
    const int first = Where::position(worker, 0).first;
    const bool own_mirror = (half - 2 * first) % kColumns == 0;
    const int line = own_mirror ? worker.seat.line : Worker::Lines::partner(worker.seat.line);
    const auto* mirror = shared + Tile::place(line, static_cast<unsigned>(half - first) / kColumns);
    store(worker, [&](int i) { return mirror[-Tile::place(0, worker.position(i).ahead)]; });
  }

 private:
  /// `mirror_of(i)` gives the mirror image of the thread's point `i`.
  template <class Worker>
  static TEXFFT_DEVICE void store(Worker& worker, auto mirror_of) {
    using Point = typename Worker::Point;
    using Real = typename Worker::Real;
    const Real factor = Scaled ? worker.factors().output_re / 2 : Real{0.5};
    const HalfTurns<Where, Half, Roots, Worker> turns(worker, factor);
    // Only data that stays on the chip is stored as `ordinary`, and there the wait for a late twiddle shows.
    if constexpr (Use == Cache::ordinary && kIsFixed<Half>) worker.compute_before_branching(turns(0).re);
    if (!worker.live) return;

    const auto half = static_cast<int>(Half::of(worker.block.arguments));
    const int first = Where::position(worker, 0).first;
    const auto axis = Axis::template of<Point, Where>(worker);
    const auto mix = [&](Point& a, int i) {
      if (is_past<Half>(Where::position(worker, i), half)) return;
      if (i == 0 && first == 0) {  // its mirror image is point H, which equals it
        axis.template store<Use>({half, 0}, Point{(a.re - a.im) * (2 * factor), 0});
        a = {(a.re + a.im) * (2 * factor), 0};
      } else {
        a = postprocessed(a, conjugate(mirror_of(i)), turns(i), factor);
      }
    };
    // Mixing turn by turn takes fewer branches, and mixing each point as it is stored takes fewer registers.
    constexpr bool kByTurns = Worker::Layout::kGuarded;
    if constexpr (kByTurns) worker.each(mix);
    worker.each_in_order([&](Point& point, int i) {
      const Position at = Where::position(worker, i);
      if constexpr (!kByTurns) mix(point, i);
      if (!is_past<Half>(at, half)) axis.template store<Use>(at, point);
    });
  }
};

}  // namespace texfft::detail
