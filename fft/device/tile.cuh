#pragma once

// A tile's shape (see tile_shape.cuh) as types, for the kernels.

#include <texfft/fft/device/position.cuh>
#include <texfft/fft/device/tile_shape.cuh>

namespace texfft::detail {

/// Thread `thread` of line `line` of the tile.
struct Seat {
  int thread;
  int line;
  bool spare = false;  ///< another thread has the same seat, and stores its results
};

/// Which points of its line a thread holds. The `Threads` of a line take `Count` butterflies in turns, and each has
/// `Radix` points, `Step` apart. Point i is the (i / kTurns)-th of turn i mod kTurns.
///
/// A `Folded` layout holds half of a Hermitian spectrum, and a point past the middle stands for its mirror image.
template <int Threads, int Count, int Radix, int Step, bool Folded = false>
struct Layout {
  static constexpr int kRadix = Radix;
  static constexpr int kTurns = ceil_div(Count, Threads);
  static constexpr int kPoints = kTurns * Radix;
  /// Whether some threads lack some of the points.
  static constexpr bool kGuarded = Folded || Count % Threads != 0;

  static TEXFFT_HOST_DEVICE bool has_turn(int thread, int turn) {
    return (turn + 1) * Threads <= Count || thread < Count - turn * Threads;
  }

  static TEXFFT_HOST_DEVICE bool is_mirrored(int i) { return Folded && i / kTurns > Radix / 2; }

  /// Butterfly 0 is its own mirror image.
  static TEXFFT_HOST_DEVICE bool holds(int thread, int i) {
    const bool in_butterfly_0 = i % kTurns == 0 && (Count == 1 || thread == 0);
    return has_turn(thread, i % kTurns) && !(is_mirrored(i) && in_butterfly_0);
  }

  static TEXFFT_HOST_DEVICE constexpr int ahead(int i) { return i % kTurns * Threads + i / kTurns * Step; }

  static TEXFFT_HOST_DEVICE Position position(int thread, int i) {
    return is_mirrored(i) ? Position{Radix * Step - ahead(i) - thread, 0} : Position{thread, ahead(i)};
  }
};

/// `Type` is `Of` the numbers up to `Count` - 1, with the `Later` ones after them.
template <template <int...> class Of, int Count, int... Later>
struct Counted : Counted<Of, Count - 1, Count - 1, Later...> {};
template <template <int...> class Of, int... Later>
struct Counted<Of, 0, Later...> {
  using Type = Of<Later...>;
};

/// `Lines` lines, each of `LineThreads` threads, in a block of `Threads`.
template <class RealType, int Threads, int Lines, int LineThreads, Order In, Order Out, bool RealInput, int RaderRun,
          int... Radices>
struct Tile {
  using Real = RealType;
  using Point = Complex<Real>;

  static TEXFFT_HOST_DEVICE constexpr TileShape shape() {
    TileShape shape = {sizeof(Point), Lines, LineThreads, In, Out, RealInput, RaderRun};
    ((shape.radices[shape.runs++] = Radices), ...);
    return shape;
  }

  static constexpr int kThreads = Threads;
  static constexpr int kLines = Lines;
  static constexpr int kLineThreads = LineThreads;
  static constexpr int kLength = (Radices * ...);
  static constexpr int kRuns = sizeof...(Radices);
  static constexpr int kRaderRun = RaderRun;
  static constexpr int kOutputs = shape().kept(kRuns);  ///< of a line
  static constexpr Order kIn = In;
  static constexpr Order kOut = Out;
  static constexpr bool kReal = RealInput;
  static constexpr bool kUniform = shape().uniform();
  static constexpr int kSeats = Lines * LineThreads;

  /// Point j of line n stands at n kLinePitch + j kPointPitch in shared memory, if there is no padding.
  static constexpr int kLinePitch = shape().interleaved() ? 1 : shape().pitch();
  static constexpr int kPointPitch = shape().interleaved() ? Lines : 1;

  /// Of what run `Run` reads.
  template <int Run>
  using Before = Layout<LineThreads, shape().butterflies(Run), shape().radices[Run], shape().butterflies(Run)>;

  using Input = Before<0>;
  /// A uniform tile ends as it starts, so that a second transform can follow.
  using Output =
      Layout<LineThreads, shape().butterflies(kUniform ? 0 : kRuns - 1), shape().radices[kUniform ? 0 : kRuns - 1],
             kUniform ? LineThreads : shape().done(kRuns - 1), RealInput>;

  template <int... Runs>
  using BackOver = Tile<Real, Threads, Lines, LineThreads, In, Out, RealInput, 0, shape().back().radices[Runs]...>;
  /// Its `Input` is this tile's `Output`.
  using Back = typename Counted<BackOver, kRuns>::Type;

  /// Threads that are left over repeat the last seat. Branching around them takes a fifth more instructions, and
  /// spills.
  static TEXFFT_HOST_DEVICE Seat seat(Order order, unsigned thread) {
    const bool spare = kSeats < Threads && thread >= kSeats;
    if (spare) thread = kSeats - 1;
    if (order == Order::along_line) {
      const unsigned line = bounded_quotient<LineThreads, kSeats>(thread);
      return {static_cast<int>(thread - line * LineThreads), static_cast<int>(kUniform ? line % Lines : line), spare};
    }
    const unsigned own = bounded_quotient<Lines, kSeats>(thread);
    return {static_cast<int>(kUniform ? own % LineThreads : own), static_cast<int>(thread - own * Lines), spare};
  }

  static TEXFFT_HOST_DEVICE int place(int line, int j) { return line * kLinePitch + j * kPointPitch; }
};

}  // namespace texfft::detail
