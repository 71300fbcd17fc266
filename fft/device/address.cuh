#pragma once

// How a line's number becomes a place in memory. Each extent and stride is `Fixed` at compile time, so that divisions
// become shifts and a thread's points lie at constant distances, or `Given` at run time, so that a kernel is reused.
// The number has 32 bits, or 64 in a launch that has more lines than that.

#include <texfft/fft/device/accessor.cuh>
#include <texfft/fft/device/tile.cuh>

namespace texfft::detail {

template <Index Value>
struct Fixed {
  static constexpr Index kMost = Value;
  static TEXFFT_DEVICE Index of(const Arguments& /*arguments*/) { return Value; }
  static TEXFFT_DEVICE auto quotient(const Arguments& /*arguments*/, auto line) {
    return line / static_cast<decltype(line)>(Value);
  }
};

/// An extent also states the `Most` that it can be, which lets the compiler drop the points that no thread has.
template <int Number, Index Most = 0>
struct Given {
  static constexpr Index kMost = Most;
  static TEXFFT_DEVICE Index of(const Arguments& arguments) { return arguments.values[Number]; }
};

template <int Number>
struct GivenDivisor {
  static TEXFFT_DEVICE unsigned quotient(const Arguments& arguments, auto line) {
    return arguments.divisors[Number].quotient(static_cast<unsigned>(line));
  }
};

/// The length of a transform by Bluestein's algorithm.
template <Index Most>
struct ChirpLength {
  static constexpr Index kMost = Most;
  static TEXFFT_DEVICE Index of(const Arguments& arguments) { return arguments.chirp_length; }
};

/// The extent of an axis whose end no point passes.
using Endless = Fixed<-2>;

template <class Value>
inline constexpr bool kIsFixed = false;
template <Index Value>
inline constexpr bool kIsFixed<Fixed<Value>> = true;

/// One digit of a line's number, times its weight. With `Extent` 0 the digit takes in all that are slower.
template <class Divisor, Index Extent, class Weight>
struct Term {
  static TEXFFT_DEVICE Index of(const Arguments& arguments, auto line) {
    auto digit = Divisor::quotient(arguments, line);
    if constexpr (Extent > 0) digit %= static_cast<decltype(digit)>(Extent);
    return static_cast<Index>(digit) * Weight::of(arguments);
  }
};

/// A term that is the same for every line.
template <class Value>
struct Origin {
  static TEXFFT_DEVICE Index of(const Arguments& arguments, auto /*line*/) { return Value::of(arguments); }
};

template <class... Terms>
struct Sum {
  static TEXFFT_DEVICE Index of([[maybe_unused]] const Arguments& arguments, [[maybe_unused]] auto line) {
    return (Index{0} + ... + Terms::of(arguments, line));
  }
};

/// Point j of a line stands at position `Positions(line) + j Step` of the axis that starts at `Offsets(line)`.
template <class Offsets, class Positions, int Step>
struct Where {
  static constexpr int kStep = Step;

  static TEXFFT_DEVICE Index offset(const auto& worker) { return Offsets::of(worker.block.arguments, worker.line); }
  static TEXFFT_DEVICE int line_position(const auto& worker) {
    return static_cast<int>(Positions::of(worker.block.arguments, worker.line));
  }

  /// Of the thread's point `i`.
  static TEXFFT_DEVICE Position position(const auto& worker, int i) {
    const Position in_line = worker.position(i);
    return {line_position(worker) + in_line.first * Step, in_line.ahead * Step};
  }
};

/// One axis of an array, whose element `base` is at `start`. Zeros stand beyond its extent, and stores there are
/// dropped.
template <class Start, Index MostExtent>
struct AxisView {
  Start start;
  Index stride;
  int extent;
  int base = 0;

  /// The same axis, for a thread that guards its loads or stores around position `first`.
  [[nodiscard]] TEXFFT_DEVICE AxisView around(int first) const {
    return {element({first, 0}).pin(), stride, extent, first};
  }

  /// As far as the compiler can tell.
  static TEXFFT_DEVICE bool may_hold(Position at) { return MostExtent < 0 || at.ahead < MostExtent; }

  [[nodiscard]] TEXFFT_DEVICE bool holds(Position at) const {
    return MostExtent < 0 || (may_hold(at) && at.first < extent - at.ahead);
  }

  template <Cache Use>
  [[nodiscard]] TEXFFT_DEVICE auto load(Position at) const {
    return holds(at) ? element(at).template load<Use>() : decltype(start.template load<Use>()){};
  }

  template <Cache Use>
  TEXFFT_DEVICE void store(Position at, auto value) const {
    if (holds(at)) element(at).template store<Use>(value);
  }

  TEXFFT_DEVICE void request(int position) const {
    if (holds({position, 0})) element({position, 0}).request();
  }

  /// Whether an axis of reals can be seen as half as many complex numbers, and that view.
  [[nodiscard]] TEXFFT_DEVICE bool has_pairs() const { return stride == 1 && extent % 2 == 0 && start.starts_a_pair(); }
  [[nodiscard]] TEXFFT_DEVICE auto pairs() const {
    return AxisView<decltype(start.pairs()), MostExtent / 2>{start.pairs(), 1, extent / 2, base / 2};
  }

 private:
  [[nodiscard]] TEXFFT_DEVICE Start element(Position at) const {
    return start + (at.first - base) * stride + at.ahead * stride;
  }
};

/// How an array stores what is loaded and stored as a `T`.
struct AsComputed {
  template <class T>
  using Stored = T;
};
template <class Element>
struct StoredAs {
  template <class T>
  using Stored = Element;
};

/// An axis of the array in slot `Name`: `Extent` elements, `Stride` apart.
template <Slot Name, class Stride, class Extent = Endless, class Elements = AsComputed>
struct Axis {
  template <class T>
  static TEXFFT_DEVICE auto at(const Arguments& arguments, Index offset) {
    using Start = Accessor<Name, T, typename Elements::template Stored<T>>;
    return AxisView<Start, Extent::kMost>{Start::at(arguments, offset), Stride::of(arguments),
                                          static_cast<int>(Extent::of(arguments))};
  }

  /// That of the worker's line, `offset` further on. A point takes `Width` elements; with 0, it may take any.
  template <class T, class Where, int Width = 1, class Worker>
  static TEXFFT_DEVICE auto of(const Worker& worker, Index offset = 0) {
    const auto axis = at<T>(worker.block.arguments, Where::offset(worker) + offset);
    constexpr bool kGuarded = Worker::kPoints > 1 && (Extent::kMost >= 0 || Worker::Layout::kGuarded);
    return kGuarded ? axis.around(Width * Where::position(worker, 0).first) : axis;
  }
};

}  // namespace texfft::detail
