#pragma once

#include <texfft/fft/device/thread_fft.cuh>
#include <texfft/fft/device/tile.cuh>

namespace texfft::detail {

/// The shared memory through which a block's threads trade points.
///
/// Barrier contract: every thread claims it before writing, and puts a barrier between the writes and the reads.
/// `claim` waits for the readers of the last trade, if there was one; after inlining that is known at compile time.
struct Exchange {
  char* memory;
  bool in_use = false;

  template <class Point>
  TEXFFT_DEVICE Point* claim() {
    if (in_use) block_barrier();
    in_use = true;
    return reinterpret_cast<Point*>(memory);
  }
};

/// Run `Run` of a tile: its butterflies, and the exchange after it. tile_shape.cuh draws the indices.
template <class Tile, int Run>
class TileRun {
  using Point = typename Tile::Point;
  using Before = typename Tile::template Before<Run>;
  static constexpr int kRadix = Before::kRadix;
  static constexpr int kTurns = Before::kTurns;
  static constexpr int kButterflies = Tile::shape().butterflies(Run);
  static constexpr int kDone = Tile::shape().done(Run);
  static constexpr unsigned kKept = Tile::shape().kept(Run);
  static constexpr int kPeriod = Tile::shape().padding(Run).period;
  static constexpr int kPad = Tile::shape().padding(Run).points;

 public:
  static constexpr int kPoints = Before::kPoints;

  template <class PassTwiddling, class Twiddles>
  static TEXFFT_DEVICE void compute(Point (&points)[kPoints], const Twiddles& twiddles, int thread, int outer) {
    using OfButterfly = RunTwiddles<typename Tile::Real, PassTwiddling, Tile::kLength, kDone, kRadix, Twiddles>;
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      if (!Before::has_turn(thread, turn)) continue;
      Point picked[kRadix];
#pragma unroll
      for (int r = 0; r < kRadix; ++r) picked[r] = points[turn + r * kTurns];
      thread_fft<Tile::kReal && Run == 0>(picked, OfButterfly(twiddles, place_in_group(thread, turn), outer));
#pragma unroll
      for (int r = 0; r < kRadix; ++r) points[turn + r * kTurns] = is_mirrored(r) ? conjugate(picked[r]) : picked[r];
    }
  }

  static TEXFFT_DEVICE void write(const Point (&points)[kPoints], Point* shared, Seat seat) {
    constexpr int kGroup = Tile::shape().kept(Run + 1);
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      if (!Before::has_turn(seat.thread, turn)) continue;
      const int group = group_of(seat.thread, turn);
      const int k = place_in_group(seat.thread, turn);
      Point* to =
          shared + Tile::place(seat.line, Tile::kUniform ? slot(group * kGroup + k) : group * (kGroup + kPad) + k);
#pragma unroll
      for (int r = 0; r < kRadix; ++r) {
        if (!is_mirrored(r)) {
          to[Tile::place(0, slot(r * kDone))] = points[turn + r * kTurns];
        } else if (k > 0) {
          to[Tile::place(0, (kRadix - r) * kDone - 2 * k)] = points[turn + r * kTurns];
        }
      }
    }
  }

  /// What the next run starts from.
  template <class Next>
  static TEXFFT_DEVICE void read(Point (&points)[Next::kPoints], const Point* shared, Seat seat) {
#pragma unroll
    for (int turn = 0; turn < Next::kTurns; ++turn) {
      if (!Next::has_turn(seat.thread, turn)) continue;
      const int start = Tile::kUniform ? 0 : turn * Tile::kLineThreads;
      const Point* from = shared + Tile::place(seat.line, slot(seat.thread + start));
#pragma unroll
      for (int i = turn; i < Next::kPoints; i += Next::kTurns) {
        points[i] = from[Tile::place(0, slot(Next::position(0, i).ahead - start))];
      }
    }
  }

  /// As `Padding::slot`.
  static TEXFFT_DEVICE int slot(int j) {
    return j + static_cast<int>(bounded_quotient<kPeriod, Tile::kLength>(j)) * kPad;
  }

 private:
  static TEXFFT_DEVICE unsigned butterfly_of(int thread, int turn) { return thread + turn * Tile::kLineThreads; }
  static TEXFFT_DEVICE int group_of(int thread, int turn) {
    return static_cast<int>(bounded_quotient<kKept, kButterflies>(butterfly_of(thread, turn)));
  }
  static TEXFFT_DEVICE int place_in_group(int thread, int turn) {
    return static_cast<int>(bounded_remainder<kKept, kButterflies>(butterfly_of(thread, turn)));
  }
  static TEXFFT_DEVICE bool is_mirrored(int r) { return Tile::kReal && r > kRadix / 2; }
};

/// A thread's seat, and the index that earlier passes give the line of that seat (see RunTwiddles).
struct OuterSeat : Seat {
  int outer = 0;
};

/// Transforms a tile's lines without leaving the block: runs in registers, with an exchange between them. A thread
/// enters with the `points` of seat `in`, and leaves with the `result` of seat `out`. With one run there is no
/// exchange, and every order gives the same seats. `Run` and `End` select a part of the runs.
template <class Tile, class PassTwiddling, int Run = 0, int End = Tile::kRuns, int Results>
TEXFFT_DEVICE void block_fft(typename Tile::Point (&points)[Tile::template Before<Run>::kPoints],
                             typename Tile::Point (&result)[Results], const auto& twiddles, Exchange& exchange,
                             OuterSeat in, OuterSeat out) {
  using Point = typename Tile::Point;
  TileRun<Tile, Run>::template compute<PassTwiddling>(points, twiddles, in.thread, in.outer);
  if constexpr (Run + 1 < End) {
    using Next = typename Tile::template Before<Run + 1>;
    auto* shared = exchange.claim<Point>();
    TileRun<Tile, Run>::write(points, shared, in);
    block_barrier();
    Point next[Next::kPoints] = {};  // see Worker::points
    TileRun<Tile, Run>::template read<Next>(next, shared, out);
    block_fft<Tile, PassTwiddling, Run + 1, End>(next, result, twiddles, exchange, out, out);
  } else {
#pragma unroll
    for (int i = 0; i < Results; ++i) result[i] = points[i];
  }
}

}  // namespace texfft::detail
