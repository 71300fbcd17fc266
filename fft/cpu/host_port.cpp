#include <texfft/fft/cpu/host_port.hpp>

#include <cmath>
#include <ranges>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/layout.hpp>
#include <texfft/lut/device/roots.cuh>

namespace texfft::detail::cpu {
namespace {

/// The step's own axis is the fastest.
View buffer_for(const Step& step, bool loads) {
  const View& view = loads ? step.from : step.to;
  Shape shape = view.shape;
  if (view.port.trigonometry() != nullptr) {
    const bool halved = step.kind == (loads ? Kind::complex_to_real : Kind::real_to_complex);
    shape[step.axis] = halved ? step.length / 2 + 1 : step.length;
  }
  Shape lines = shape;
  lines[step.axis] = 1;
  Shape strides = dense_strides(lines);
  for (Index& stride : strides) stride *= shape[step.axis];
  strides[step.axis] = 1;
  return {Place::staging, shape, strides};
}

template <class Real>
ElementType type_of(const Port& port, int parts) {
  const Precision precision = sizeof(Real) == sizeof(float) ? Precision::f32 : Precision::f64;
  return port.stored.value_or(ElementType{precision, parts == 1 ? Domain::real : Domain::complex});
}

}  // namespace

template <class Real>
HostPort<Real>::HostPort(const Step& step, bool loads, int threads)
    : view_(loads ? step.from : step.to),
      axis_(step.axis),
      parts_(step.kind == (loads ? Kind::real_to_complex : Kind::complex_to_real) ? 1 : 2),
      buffer_(buffer_for(step, loads)),
      threads_(reserve_threads(threads, element_count(buffer_.shape))),
      elements_(HostElements<Real>::of(type_of<Real>(view_.port, parts_))),
      multiplier_strides_(view_.shape.size()) {
  for (const Adaptor& adaptor : view_.port.adaptors) {
    if (const auto* code = std::get_if<UserCode>(&adaptor)) {
      throw Unsupported(concat("the hook ", code->function, " needs a GPU: the CPU engine runs no code of the user's"));
    }
    if (const auto* multiplier = std::get_if<Multiplier>(&adaptor)) multiplier_strides_ = multiplier->strides;
  }
  if (const Trigonometry* what = view_.port.trigonometry(); what != nullptr && what->type > 1) {
    phases_.emplace(what->phase_order(), what->phase_count());
    first_phase_ = exact_turn<Real>(1, 4 * Index{what->length});
  }
}

template <class Real>
Index HostPort<Real>::buffer_bytes() const {
  return element_count(buffer_.shape) * parts_ * Index{sizeof(Real)};
}

template <class Real>
typename HostPort<Real>::LineStart HostPort<Real>::place_of(Index line) const {
  LineStart place = {view_.origin};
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

/// Calls `action(place, position, number)` for each element of the buffer.
template <class Real>
void HostPort<Real>::for_each_element(const auto& action) const {
  const Index length = buffer_.shape[axis_];
  parallel_for(threads_, element_count(buffer_.shape), [&](int /*thread*/, Index begin, Index end) {
    for (Index line = begin / length; line * length < end; ++line) {
      const LineStart place = place_of(line);
      const Index start = line * length;
      for (Index number = std::max(begin, start); number < std::min(end, start + length); ++number) {
        action(place, static_cast<int>(number - start), number);
      }
    }
  });
}

template <class Real>
Complex<Real> HostPort<Real>::adapted(Complex<Real> value, const Adaptor& adaptor, const LineStart& place, int position,
                                      const PortValues& values) const {
  const Framing& framing = values.framing;
  if (const auto* framed = std::get_if<Framed>(&adaptor)) {
    if (*framed == Framed::windowed) return value * static_cast<const Real*>(framing.window)[position];
    if (*framed != Framed::detrended) return value;
    const auto* trends = static_cast<const Trend<Real>*>(framing.trends);
    return value - trends[place.signal * framing.frames + place.frame].at(position, framing.length);
  }
  if (const auto* multiplier = std::get_if<Multiplier>(&adaptor)) {
    const Index offset = place.multiplier_offset + position * multiplier_strides_[axis_];
    const auto* parts = static_cast<const Real*>(values.multiplier);
    if (multiplier->type.domain == Domain::real) return value * parts[offset];
    return value * Complex<Real>{parts[2 * offset], parts[2 * offset + 1]};
  }
  const auto* magnitude = std::get_if<Magnitude>(&adaptor);
  if (magnitude == nullptr) return conjugate(value);
  const Real square = value.re * value.re + value.im * value.im;
  if (magnitude->exponent == 2) return {square, 0};
  return {magnitude->exponent == 1 ? std::sqrt(square) : std::pow(square, static_cast<Real>(values.exponent) / 2), 0};
}

template <class Real>
void HostPort<Real>::fill(Real* buffer, const void* array, const PortValues& values) const {
  const Trigonometry* what = view_.port.trigonometry();
  const bool continued = view_.port.has(Framed::continued);
  const Framing& framing = values.framing;
  const Index stride = view_.strides[axis_];
  for_each_element([&](const LineStart& place, int position, Index number) {
    const auto read = [&](Index i) { return elements_.load(array, place.offset + i * stride); };
    Complex<Real> value = {};
    if (what != nullptr) {
      const auto real_at = [&](Position i) { return i.value() < view_.shape[axis_] ? read(i.value()).re : 0; };
      value = what->gather({position, 0}, real_at, [&](Position i) { return (*phases_)(i.value()); }, first_phase_);
    } else {
      const Index first = place.frame * framing.hop - framing.margin;
      const Index sample = first + position;
      const Continuation& rule = framing.continuation;
      if (!continued || (sample >= 0 && sample < framing.samples)) {
        value = read(position);
      } else if (!rule.zeros) {
        value = read((sample < 0 ? rule.before : rule.after) + rule.step * sample - first);
      }
      for (const Adaptor& adaptor : view_.port.adaptors) value = adapted(value, adaptor, place, position, values);
    }
    buffer[(number + 1) * parts_ - 1] = value.im;
    buffer[number * parts_] = value.re;
  });
}

template <class Real>
void HostPort<Real>::drain(const Real* buffer, void* array, const PortValues& values) const {
  const Trigonometry* what = view_.port.trigonometry();
  const Index stride = view_.strides[axis_];
  for_each_element([&](const LineStart& place, int position, Index number) {
    Complex<Real> value = {buffer[number * parts_], parts_ == 2 ? buffer[2 * number + 1] : 0};
    if (what != nullptr) {
      const auto write = [&](Position i, Real y) { elements_.store(array, place.offset + i.value() * stride, {y, 0}); };
      return what->scatter(
          {position, 0}, value, write, [&](Position i) { return (*phases_)(i.value()); }, first_phase_);
    }
    for (const Adaptor& adaptor : view_.port.adaptors | std::views::reverse) {
      value = adapted(value, adaptor, place, position, values);
    }
    elements_.store(array, place.offset + position * stride, value);
  });
}

template class HostPort<float>;
template class HostPort<double>;

}  // namespace texfft::detail::cpu
