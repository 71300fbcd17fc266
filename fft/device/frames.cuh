#pragma once

// The adaptors and functions of lines that are frames of a signal: see `Framing`. `Run` gives a line's number within
// its signal, and `Signal` that signal's number in the batch.

#include <texfft/fft/device/elementwise.cuh>

namespace texfft::detail {

/// The frame that a line takes in this turn.
template <class Run>
struct Frame {
  Index first;    ///< of the line's own frames
  Index number;   ///< it may lie before the signal's first or after its last
  Index nearest;  ///< that exists

  static TEXFFT_DEVICE Frame of(const auto& worker) {
    const Framing& framing = worker.block.arguments.framing;
    const Index first = Run::of(worker).start * framing.run_frames;
    const Index number = first + (worker.block.turn - framing.lead);
    return {first, number, lesser(greater(number, 0), framing.frames - 1)};
  }

  [[nodiscard]] TEXFFT_DEVICE bool exists() const { return number == nearest; }
};

/// Loads the frame of this turn, or the nearest that exists.
template <class Inner, class Run>
struct InTurns {
  template <class T, class Where, int Width = 1>
  static TEXFFT_DEVICE auto of(const auto& worker, Index offset = 0) {
    const auto frame = Frame<Run>::of(worker);
    const Index shift = (frame.nearest - frame.first) * worker.block.arguments.framing.frame_stride;
    return Inner::template of<T, Where, Width>(worker, offset + shift);
  }
};

/// A frame that starts at sample `first`, and may reach beyond the signal's ends.
template <class Inner>
struct ContinuedView {
  Inner inner;
  const Framing& framing;
  Index first;

  [[nodiscard]] TEXFFT_DEVICE bool holds(Position at) const { return inner.holds(at); }

  template <Cache Use>
  [[nodiscard]] TEXFFT_DEVICE auto load(Position at) const {
    using T = decltype(inner.template load<Use>(at));
    const Index sample = sample_at(first + at.value(), framing.samples, framing.edge);
    return holds(at) && sample >= 0 ? (inner.start + (sample - first) * inner.stride).template load<Use>() : T{};
  }

  TEXFFT_DEVICE void request(int position) const {
    if (is_inside()) inner.request(position);
  }

  [[nodiscard]] TEXFFT_DEVICE bool has_pairs() const { return is_inside() && inner.has_pairs(); }
  [[nodiscard]] TEXFFT_DEVICE auto pairs() const { return inner.pairs(); }

 private:
  [[nodiscard]] TEXFFT_DEVICE bool is_inside() const { return first >= 0 && first + framing.length <= framing.samples; }
};

template <class Inner, class Run>
struct Continued {
  template <class T, class Where, int Width = 1>
  static TEXFFT_DEVICE auto of(const auto& worker, Index offset = 0) {
    const Framing& framing = worker.block.arguments.framing;
    const auto inner = Inner::template of<T, Where, 0>(worker, offset);
    return ContinuedView<decltype(inner)>{inner, framing, Run::of(worker).start * framing.hop - framing.margin};
  }
};

template <class Real>
struct Windowing {
  const Real* window;

  /// The compiler would keep a window that is the same in every turn, and spill it.
  static TEXFFT_DEVICE Windowing of(const auto& worker) {
    const auto& arguments = worker.block.arguments;
    return {static_cast<const Real*>(arguments.framing.window) + worker.block.turn * arguments.table.zero};
  }

  TEXFFT_DEVICE auto operator()(auto value, int position) const { return value * load_read_only(window + position); }

  [[nodiscard]] TEXFFT_DEVICE bool has_pairs() const {
    return reinterpret_cast<unsigned long>(window) % sizeof(Complex<Real>) == 0;
  }
  [[nodiscard]] TEXFFT_DEVICE Complex<Real> of_pair(Complex<Real> pair, int position) const {
    const Complex<Real> weights = load_read_only(reinterpret_cast<const Complex<Real>*>(window) + position);
    return {pair.re * weights.re, pair.im * weights.im};
  }
};

template <class Real, class Signal, class Run>
struct Detrending {
  Trend<Real> trend;
  int length;

  static TEXFFT_DEVICE Detrending of(const auto& worker) {
    const Framing& framing = worker.block.arguments.framing;
    const Index frame = Signal::of(worker).start * framing.frames + Frame<Run>::of(worker).nearest;
    return {static_cast<const Trend<Real>*>(framing.trends)[frame], framing.length};
  }

  template <class T>
  TEXFFT_DEVICE T operator()(T value, int position) const {
    return value - converted<T>(trend.at(position, length));
  }
};

}  // namespace texfft::detail
