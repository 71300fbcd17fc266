#pragma once

// A real transform of 2 H points is a complex one of H pairs, and one step that mixes point m with point H - m. With
// a the point, b the conjugate of its mirror image, and w = exp(-j pi m / H):
//
//     real to complex, after the transform:   X[m] = ((a + b) - j w (a - b)) / 2
//     complex to real, before the transform:  Z[m] =  (a + b) + j w (a - b)

#include <texfft/fft/device/policies.cuh>

namespace texfft::detail {

/// `factor` times w, for each of a thread's points. For H = 2^HalfBits they are one twiddle turned by constants; for
/// any other H, `HalfBits` is -1 and they come from a table of the plan's.
template <class Where, int HalfBits, class Worker>
class HalfTurns {
  using Point = typename Worker::Point;

 public:
  TEXFFT_DEVICE HalfTurns(const Worker& worker, typename Worker::Real factor) : worker_(worker), factor_(factor) {
    if constexpr (HalfBits >= 0) {
      constexpr int kFirstBits = HalfBits - Worker::Tile::kThreadStages;
      first_ = worker.block.twiddles.template at<kFirstBits>(HalfBits, Where::position(worker, 0).first) * factor;
    }
  }

  TEXFFT_DEVICE Point operator()(int i) const {
    if constexpr (HalfBits >= 0) return turned(first_, i * kMostPoints / Worker::Tile::kPoints);
    using Turns = Axis<Slot::turns, 1>;
    return Turns::load<Cache::reused>(Turns::start<Point>(worker_.block.arguments, 0), Where::position(worker_, i)) *
           factor_;
  }

 private:
  const Worker& worker_;
  typename Worker::Real factor_;
  Point first_{};
};

/// Reads each point of the half spectrum and its mirror image. The imaginary parts of points 0 and H are ignored.
template <class Where, class Axis, int Half, int HalfBits, bool Conjugated, Cache Use>
struct LoadTangled : Load<Where, Axis, Use> {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto* start = Axis::template start<typename Worker::Point>(worker.block.arguments, Where::offset(worker));
    const HalfTurns<Where, HalfBits, Worker> turns(worker, 1);
    worker.each([&](auto& point, int i) {
      const Position at = Where::position(worker, i);
      point = {};
      if (HalfBits < 0 && !at.below<Half>()) return;
      auto a = Axis::template load<Use>(start, at);
      auto b = Axis::template load<Use>(start, {Half - at.first, -at.ahead});
      (Conjugated ? a : b).im *= -1;
      if (i == 0 && at.first == 0) a.im = b.im = 0;
      point = (a + b) - turns(i) * quarter_turn(a - b);
    });
  }
};

/// Seats lines so that each tile holds the mirror images of its own points. A transform has `Columns` lines, and line k
/// holds the points k, k + Columns and so on, so its mirror is line (Half - k) mod Columns. Lanes come in bands of
/// `Band`: one band counts up from the axis of symmetry, and the next down. A line that is its own mirror pairs with
/// the other such line.
template <int Columns, int Band, int Half>
struct MirroredLines {
  static constexpr int kColumns = Columns;
  static constexpr int kBand = Band;

  static TEXFFT_DEVICE LineNumber line(LineNumber number) {
    if constexpr (Columns == 1) {
      return number;
    } else {
      const auto place = static_cast<unsigned>(number % Columns);
      const unsigned step = place / (2 * Band) * Band + place % Band;
      const unsigned up = (Half + 1) / 2 + step;
      const unsigned down = Half % 2 == 0 && step == 0 ? up + Columns / 2 : Half - up;
      return number - place + (place / Band % 2 == 0 ? up : down) % Columns;
    }
  }

  static TEXFFT_DEVICE LineSum number(LineSum line) {
    if constexpr (Columns == 1) {
      return line;
    } else {
      const unsigned sum = line.first | line.ahead;
      const unsigned up = (sum - (Half + 1) / 2) % Columns;
      const bool counts_up = up < Columns / 2;
      const unsigned step = counts_up ? up : (Columns - Half % 2 - up) % (Columns / 2);
      return {sum - sum % Columns + step / Band * 2 * Band + step % Band + (counts_up ? 0 : Band), 0};
    }
  }
};

/// Trades mirror images through shared memory, and stores the H + 1 points of the half spectrum.
template <class Where, class Axis, int Half, int HalfBits, bool Scaled, Cache Use>
struct StoreUntangled {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    using Point = typename Worker::Point;
    using Real = typename Worker::Real;
    constexpr int kColumns = Worker::Lines::kColumns;

    auto* shared = worker.block.exchange.template claim<Point>();
    // No pads: threads write and read runs of neighbouring points.
    Point* own = shared + worker.seat.lane * Tile::kPitch + worker.seat.thread;
    worker.each([&](Point point, int i) { own[i * Tile::kLineThreads] = point; });
    block_barrier();
    if (!worker.live) return;

    const int first = Where::position(worker, 0).first;
    const bool own_mirror = (Half - 2 * first) % kColumns == 0;
    const int lane = own_mirror ? worker.seat.lane : worker.seat.lane ^ Worker::Lines::kBand;
    const Point* mirror = shared + lane * Tile::kPitch + static_cast<unsigned>(Half - first) / kColumns;

    const Real factor = Scaled ? worker.factors().output_re / 2 : Real{0.5};
    const HalfTurns<Where, HalfBits, Worker> turns(worker, factor);
    auto* start = Axis::template start<Point>(worker.block.arguments, Where::offset(worker));
    worker.each([&](Point a, int i) {
      const Position at = Where::position(worker, i);
      if (HalfBits < 0 && !at.below<Half>()) return;
      if (i == 0 && first == 0) {
        Axis::template store<Use>(start, {0, 0}, Point{(a.re + a.im) * (2 * factor), 0});
        Axis::template store<Use>(start, {0, Half}, Point{(a.re - a.im) * (2 * factor), 0});
        return;
      }
      const Point b = conjugate(mirror[-i * Tile::kLineThreads]);
      Axis::template store<Use>(start, at, (a + b) * factor + turns(i) * quarter_turn(a - b));
    });
  }
};

}  // namespace texfft::detail
