#pragma once

// How a line's number becomes a place in memory. Each extent and stride is `Fixed` at compile time, so that divisions
// become shifts and a thread's points lie at constant distances, or `Given` at run time, so that a kernel is reused.

#include <texfft/fft/device/accessor.cuh>
#include <texfft/fft/device/tile.cuh>

namespace texfft::detail {

using LineNumber = unsigned long;

template <Index Value>
struct Fixed {
  static constexpr Index kMost = Value;
  static TEXFFT_DEVICE Index of(const Arguments& /*arguments*/) { return Value; }
  static TEXFFT_DEVICE LineNumber quotient(const Arguments& /*arguments*/, LineNumber line) { return line / Value; }
};

/// An extent also states the `Most` that it can be, which lets the compiler drop the points that no thread has.
template <int Number, Index Most = 0>
struct Given {
  static constexpr Index kMost = Most;
  static TEXFFT_DEVICE Index of(const Arguments& arguments) { return arguments.values[Number]; }
};

template <int Number>
struct GivenDivisor {
  static TEXFFT_DEVICE LineNumber quotient(const Arguments& arguments, LineNumber line) {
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
template <class Divisor, LineNumber Extent, class Weight>
struct Term {
  static TEXFFT_DEVICE Index of(const Arguments& arguments, LineNumber line) {
    LineNumber digit = Divisor::quotient(arguments, line);
    if constexpr (Extent > 0) digit %= Extent;
    return static_cast<Index>(digit) * Weight::of(arguments);
  }
};

/// A term that is the same for every line.
template <class Value>
struct Origin {
  static TEXFFT_DEVICE Index of(const Arguments& arguments, LineNumber /*line*/) { return Value::of(arguments); }
};

template <class... Terms>
struct Sum {
  static TEXFFT_DEVICE Index of([[maybe_unused]] const Arguments& arguments, [[maybe_unused]] LineNumber line) {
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

/// One axis of an array, from `start` on. Zeros stand beyond its extent, and stores there are dropped.
template <class Start, Index MostExtent>
struct AxisView {
  Start start;
  Index stride;
  int extent;

  [[nodiscard]] TEXFFT_DEVICE bool holds(Position at) const {
    return MostExtent < 0 || (at.ahead < MostExtent && at.first < extent - at.ahead);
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
    return AxisView<decltype(start.pairs()), MostExtent / 2>{start.pairs(), 1, extent / 2};
  }

 private:
  [[nodiscard]] TEXFFT_DEVICE Start element(Position at) const { return start + at.first * stride + at.ahead * stride; }
};

/// An axis of the array in slot `Name`: `Extent` elements, `Stride` apart.
template <Slot Name, class Stride, class Extent = Endless>
struct Axis {
  template <class T>
  static TEXFFT_DEVICE AxisView<Accessor<Name, T>, Extent::kMost> at(const Arguments& arguments, Index offset) {
    return {Accessor<Name, T>::at(arguments, offset), Stride::of(arguments), static_cast<int>(Extent::of(arguments))};
  }

  /// That of the worker's line.
  template <class T, class Where>
  static TEXFFT_DEVICE auto of(const auto& worker) {
    return at<T>(worker.block.arguments, Where::offset(worker));
  }
};

}  // namespace texfft::detail
