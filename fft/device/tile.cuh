#pragma once

// A tile's shape (see tile_shape.cuh) as types, for the kernels.

#include <texfft/fft/device/tile_shape.cuh>

namespace texfft::detail {

/// Thread `thread` of line `line` of the tile.
struct Seat {
  int thread;
  int line;
};

/// Position `first + ahead` along a line or an axis. `first` is the thread's own, and `ahead` a constant.
struct Position {
  int first;
  int ahead;

  [[nodiscard]] TEXFFT_HOST_DEVICE int value() const { return first + ahead; }
};

/// Which points of its line a thread holds. The `Threads` of a line take `Count` butterflies in turns, and each has
/// `Radix` points, `Step` apart. Point i is the (i / kTurns)-th of turn i mod kTurns.
///
/// A `Folded` layout holds half of a Hermitian spectrum, and a point past the middle stands for its mirror image. With
/// `Idle`, some threads of the block have no seat.
template <int Threads, int Count, int Radix, int Step, bool Idle, bool Folded = false>
struct Layout {
  static constexpr int kRadix = Radix;
  static constexpr int kTurns = ceil_div(Count, Threads);
  static constexpr int kPoints = kTurns * Radix;

  static TEXFFT_HOST_DEVICE bool has_turn(int thread, int turn) {
    return (!Idle && (turn + 1) * Threads <= Count) || thread < Count - turn * Threads;
  }

  static TEXFFT_HOST_DEVICE bool is_mirrored(int i) { return Folded && i / kTurns > Radix / 2; }

  /// Butterfly 0 is its own mirror image.
  static TEXFFT_HOST_DEVICE bool holds(int thread, int i) {
    return has_turn(thread, i % kTurns) && !(is_mirrored(i) && i % kTurns == 0 && (Count == 1 || thread == 0));
  }

  static TEXFFT_HOST_DEVICE Position position(int thread, int i) {
    const int ahead = i % kTurns * Threads + i / kTurns * Step;
    return is_mirrored(i) ? Position{Radix * Step - ahead - thread, 0} : Position{thread, ahead};
  }
};

/// `Lines` lines, each of `LineThreads` threads, in a block of `Threads`.
template <class RealType, int Threads, int Lines, int LineThreads, Order In, Order Out, bool RealInput, int... Radices>
struct Tile {
  using Real = RealType;
  using Point = Complex<Real>;

  static TEXFFT_HOST_DEVICE constexpr TileShape shape() {
    TileShape shape = {sizeof(Point), Lines, LineThreads, In, Out, RealInput};
    ((shape.radices[shape.runs++] = Radices), ...);
    return shape;
  }

  static constexpr int kThreads = Threads;
  static constexpr int kLines = Lines;
  static constexpr int kLineThreads = LineThreads;
  static constexpr int kLength = (Radices * ...);
  static constexpr int kRuns = sizeof...(Radices);
  static constexpr int kOutputs = shape().kept(kRuns);  ///< of a line
  static constexpr Order kIn = In;
  static constexpr Order kOut = Out;
  static constexpr bool kReal = RealInput;
  static constexpr bool kUniform = shape().uniform();
  static constexpr bool kIdle = Lines * LineThreads < Threads;

  /// Point j of line n stands at n kLinePitch + j kPointPitch in shared memory, if there is no padding.
  static constexpr int kLinePitch = shape().interleaved() ? 1 : shape().pitch();
  static constexpr int kPointPitch = shape().interleaved() ? Lines : 1;

  /// Of what run `Run` reads.
  template <int Run>
  using Before = Layout<LineThreads, shape().butterflies(Run), shape().radices[Run], shape().butterflies(Run), kIdle>;

  using Input = Before<0>;
  /// A uniform tile ends as it starts, so that a second transform can follow.
  using Output =
      Layout<LineThreads, shape().butterflies(kUniform ? 0 : kRuns - 1), shape().radices[kUniform ? 0 : kRuns - 1],
             kUniform ? LineThreads : shape().done(kRuns - 1), kIdle, RealInput>;

  /// A thread without a seat gets a number that no turn reaches.
  static TEXFFT_HOST_DEVICE Seat seat(Order order, unsigned thread) {
    if (kIdle && thread >= Lines * LineThreads) return {kLength, 0};
    if (order == Order::along_line) {
      return {static_cast<int>(thread % LineThreads),
              static_cast<int>(kUniform ? thread / LineThreads % Lines : thread / LineThreads)};
    }
    return {static_cast<int>(kUniform ? thread / Lines % LineThreads : thread / Lines),
            static_cast<int>(thread % Lines)};
  }

  static TEXFFT_HOST_DEVICE int place(int line, int j) { return line * kLinePitch + j * kPointPitch; }
};

}  // namespace texfft::detail
