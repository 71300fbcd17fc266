#pragma once

#include <cmath>
#include <ranges>

#include <texfft/core/elements.hpp>
#include <texfft/fft/cpu/interpreter.hpp>
#include <texfft/fft/cpu/loops.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/graph/layout.hpp>
#include <texfft/fft/runtime/engine.hpp>

namespace texfft::detail::cpu {

/// The step's own axis is the fastest.
inline View buffer_for(const Step& step, bool loads) {
  const View& view = loads ? step.from : step.to;
  const Shape& shape = view.shape;
  Shape lines = shape;
  lines[step.axis] = 1;
  Shape strides = dense_strides(lines);
  for (Index& stride : strides) stride *= shape[step.axis];
  strides[step.axis] = 1;
  View buffer = {Place::staging, shape, strides};
  if (view.port.trigonometry() != nullptr) buffer.port.adaptors = {*view.port.trigonometry()};
  return buffer;
}

/// One end of a step whose port is not plain. The CPU passes its elements through a dense buffer, line after line.
template <class Real>
class HostPort {
 public:
  /// The port has no hook of the user's.
  HostPort(const Step& step, bool loads, int threads)
      : view_(loads ? step.from : step.to),
        axis_(step.axis),
        parts_(parts_of(step, loads)),
        buffer_(buffer_for(step, loads)),
        threads_(reserve_threads(threads, element_count(buffer_.shape))),
        stored_(view_.port.stored.value_or(ElementType{sizeof(Real) == sizeof(float) ? Precision::f32 : Precision::f64,
                                                       parts_ == 1 ? Domain::real : Domain::complex})),
        multiplier_strides_(view_.shape.size()) {
    for (const Adaptor& adaptor : view_.port.adaptors) {
      if (const auto* multiplier = std::get_if<Multiplier>(&adaptor))
        std::ranges::copy(multiplier->strides, multiplier_strides_.begin());
    }
  }

  /// Of the type that the step computes with. Of the port it keeps only a `Trigonometry`, which is left to the runner.
  [[nodiscard]] const View& buffer() const { return buffer_; }

  [[nodiscard]] Index buffer_bytes() const { return element_count(buffer_.shape) * parts_ * Index{sizeof(Real)}; }

  void fill(Real* buffer, const void* array, const Call& call) const {
    for_each_run(buffer, [&](const Run& run) {
      const auto load = [&]<class Number>(Number) {
        read(run, static_cast<const Number*>(array), call.values.framing);
      };
      if (!is_detached()) with_number_type(stored_, load);
      if (view_.port.trigonometry() != nullptr) return;
      for (const Adaptor& adaptor : view_.port.adaptors) adapt(run, adaptor, call);
    });
  }

  /// Spoils the buffer.
  void drain(Real* buffer, void* array, const Call& call) const {
    for_each_run(buffer, [&](const Run& run) {
      if (view_.port.trigonometry() == nullptr) {
        for (const Adaptor& adaptor : view_.port.adaptors | std::views::reverse) adapt(run, adaptor, call);
      }
      if (!is_detached())
        with_number_type(stored_, [&]<class Number>(Number) { write(run, static_cast<Number*>(array)); });
    });
  }

 private:
  /// Where a line starts, and what its adaptors need.
  struct LineStart {
    Index offset = 0;
    Index multiplier_offset = 0;
    Index signal = 0;
    Index frame = 0;
    Index number = 0;
  };

  /// The elements from `begin` to `end` of one line of the buffer. Each step of the work is a loop over a run, so that
  /// formats and adaptors are told apart once for all its elements.
  struct Run {
    LineStart line;
    Real* values;
    int parts;
    int begin;
    int end;

    [[nodiscard]] Complex<Real> get(Index i) const { return {values[i * parts], parts == 2 ? values[2 * i + 1] : 0}; }
    void set(Index i, Complex<Real> value) const {
      values[i * parts] = value.re;
      if (parts == 2) values[2 * i + 1] = value.im;
    }
  };

  /// Calls `action(run)` for each stretch of a line that one thread takes.
  void for_each_run(Real* buffer, const auto& action) const {
    const Index length = buffer_.shape[axis_];
    parallel_for(threads_, element_count(buffer_.shape), [&](int /*thread*/, Index begin, Index end) {
      for (Index line = begin / length; line * length < end; ++line) {
        const Index start = line * length;
        action(Run{place_of(line), buffer + start * parts_, parts_, static_cast<int>(std::max<Index>(begin - start, 0)),
                   static_cast<int>(std::min(end - start, length))});
      }
    });
  }

  [[nodiscard]] LineStart place_of(Index line) const {
    LineStart place = {.offset = view_.origin, .number = line};
    for (int axis = static_cast<int>(view_.shape.size()) - 1; axis >= 0; --axis) {
      if (axis == axis_) continue;
      const Index index = line % view_.shape[axis];
      line /= view_.shape[axis];
      place.offset += index * view_.strides[axis];
      place.multiplier_offset += index * multiplier_strides_[axis];
      if (axis < 2) (axis == 0 ? place.signal : place.frame) = index;
    }
    return place;
  }

  void adapt(const Run& run, const Adaptor& adaptor, const Call& call) const {
    if (const auto* computed = std::get_if<Computed>(&adaptor)) return evaluate(run, *computed->formula, call);
    const PortValues& values = call.values;
    const auto replace = [&](const auto& function) {
      for (int i = run.begin; i < run.end; ++i) run.set(i, function(run.get(i), i));
    };
    const Framing& framing = values.framing;
    if (const auto* framed = std::get_if<Framed>(&adaptor)) {
      const auto* window = static_cast<const Real*>(framing.window);
      if (*framed == Framed::windowed) replace([=](Complex<Real> z, int i) { return z * window[i]; });
      if (*framed != Framed::detrended) return;
      const auto trend =
          static_cast<const Trend<Real>*>(framing.trends)[run.line.signal * framing.frames + run.line.frame];
      return replace([=](Complex<Real> z, int i) { return trend.taken_from(z, i, framing.length); });
    }
    if (const auto* multiplier = std::get_if<Multiplier>(&adaptor)) {
      const bool real = multiplier->type.domain == Domain::real;
      const Real* parts = static_cast<const Real*>(values.multiplier) + run.line.multiplier_offset * (real ? 1 : 2);
      const Index stride = multiplier_strides_[axis_] * (real ? 1 : 2);
      if (real) return replace([=](Complex<Real> z, int i) { return z * parts[i * stride]; });
      return replace(
          [=](Complex<Real> z, int i) { return z * Complex<Real>{parts[i * stride], parts[i * stride + 1]}; });
    }
    const auto* magnitude = std::get_if<Magnitude>(&adaptor);
    if (magnitude == nullptr) return replace([](Complex<Real> z, int /*i*/) { return conjugate(z); });
    replace([exponent = magnitude->exponent, given = static_cast<Real>(values.exponent)](Complex<Real> z, int /*i*/) {
      const Real square = z.re * z.re + z.im * z.im;
      if (exponent == 2) return Complex<Real>{square, 0};
      const Real length = std::isnormal(square) ? std::sqrt(square) : std::hypot(z.re, z.im);
      return Complex<Real>{exponent == 1 ? length : std::pow(length, given), 0};
    });
  }

  void evaluate(const Run& run, const Formula& formula, const Call& call) const {
    Interpreter interpreter(formula, call.words);
    std::array<Index, kMaxAxes + 1> at = {};
    for (Index axis = std::ssize(view_.shape) - 1, line = run.line.number; axis >= 0; --axis) {
      if (axis != axis_) at[axis] = std::exchange(line, line / view_.shape[axis]) % view_.shape[axis];
    }
    for (int first = run.begin; first < run.end; first += Interpreter::kLanes) {
      const int count = std::min(run.end - first, Interpreter::kLanes);
      for (int i = 0; i < count; ++i) interpreter.given[i] = converted<Complex<double>>(run.get(first + i));
      at[axis_] = first;
      interpreter.run(at, axis_, count);
      for (int i = 0; i < count && formula.re >= 0; ++i)
        run.set(first + i, converted<Complex<Real>>(interpreter.result(i)));
    }
  }

  [[nodiscard]] bool is_detached() const {
    const auto* computed = view_.port.adaptors.empty() ? nullptr : std::get_if<Computed>(view_.port.adaptors.data());
    return computed != nullptr && computed->detached;
  }

  [[gnu::flatten]] void read(const Run& run, const auto* numbers, const Framing& framing) const {
    const int parts = stored_.domain == Domain::real ? 1 : 2;
    const auto* line = numbers + run.line.offset * parts;
    const Index stride = view_.strides[axis_] * parts;
    const auto element = [=](Index i) {
      return Complex<Real>{converted<Real>(line[i * stride]), parts == 2 ? converted<Real>(line[i * stride + 1]) : 0};
    };
    const Index first = run.line.frame * framing.hop - framing.margin;
    if (!view_.port.has(Framed::continued) || (first >= 0 && first + run.end <= framing.samples)) {
      for (int i = run.begin; i < run.end; ++i) run.set(i, element(i));
      return;
    }
    const Continuation& rule = framing.continuation;
    for (int i = run.begin; i < run.end; ++i) {
      const Index sample = first + i;
      const bool inside = sample >= 0 && sample < framing.samples;
      const Index repeated = inside ? sample : (sample < 0 ? rule.before : rule.after) + rule.step * sample;
      run.set(i, inside || !rule.zeros ? element(repeated - first) : Complex<Real>{});
    }
  }

  template <class Number>
  [[gnu::flatten]] void write(const Run& run, Number* numbers) const {
    const int parts = stored_.domain == Domain::real ? 1 : 2;
    Number* line = numbers + run.line.offset * parts;
    const Index stride = view_.strides[axis_] * parts;
    for (int i = run.begin; i < run.end; ++i) {
      line[i * stride] = converted<Number>(run.get(i).re);
      if (parts == 2) line[i * stride + 1] = converted<Number>(run.get(i).im);
    }
  }

  View view_;
  int axis_;
  int parts_;  ///< of an element of the buffer
  View buffer_;
  int threads_;
  ElementType stored_;
  Shape multiplier_strides_;
};

}  // namespace texfft::detail::cpu
