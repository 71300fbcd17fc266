#include <texfft/fft/planner/passes/steps.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// Room in the workspace for a complex array of that shape, between the steps over so many axes.
View staging_for(const Shape& shape, std::size_t axes) {
  Shape room = shape;
  room.back() = staged_row(room.back(), axes);
  return {Place::staging, shape, dense_strides(room)};
}

/// Where the steps before the last leave their results. Only an output with a plain port can hold them, and one of
/// reals is too small for a spectrum.
View target_of(const TransformRequest& request, const View& input) {
  const node::Transform& transform = request.transform;
  Shape shape = transformed_shape(transform, input.shape);
  if (transform.kind == Kind::complex_to_real) {
    shape[transform.axes.back()] = input.shape[transform.axes.back()];
    const bool writable = request.may_spoil_input && input.port.is_plain() && !overlap_in(input.shape, input.strides);
    if (writable && shape == input.shape) return input;
  } else if (request.to.port.is_plain() && (request.on_spectrum.empty() || transform.kind == Kind::complex)) {
    return request.to;
  }
  return staging_for(shape, transform.axes.size());
}

/// The places in `transform.axes` of those that need a step besides the real one, fastest in `target` first. They come
/// the other way where the real step follows them, so that its neighbour can share its launch. A Fourier transform of
/// one point changes nothing.
std::vector<std::size_t> order_of(const node::Transform& transform, const View& target) {
  const Kind kind = transform.kind;
  const bool halves = kind == Kind::real_to_complex || kind == Kind::complex_to_real;
  std::vector<std::size_t> order(transform.axes.size() - (halves ? 1 : 0));
  std::iota(order.begin(), order.end(), 0);
  if (kind != Kind::real_to_real) std::erase_if(order, [&](std::size_t i) { return transform.lengths[i] == 1; });
  if (order.empty() && kind == Kind::complex) return {transform.axes.size() - 1};
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::abs(target.strides[transform.axes[i]]); });
  if (kind == Kind::complex_to_real) std::ranges::reverse(order);
  return order;
}

/// Applies `maps` to the spectrum, conjugates it, and takes every step again from the last to the first.
void add_way_back(const std::vector<Adaptor>& maps, std::vector<AxisStep>& chain) {
  std::vector<AxisStep> back(chain.rbegin(), chain.rend());
  if (back.back().kind == Kind::real_to_complex) back.back().kind = Kind::complex_to_real;
  chain.back().then = {Conjugated{}};
  std::ranges::copy(maps, std::back_inserter(chain.back().then));
  chain.insert(chain.end(), back.begin(), back.end());
}

/// `lengths` has an entry for each axis: 0 unless a step transforms it with its own radices.
void mark_fixed(View& view, const Shape& lengths) {
  const auto is_full = [&](int axis, Index extent) {
    return lengths[axis] > 0 && (extent == lengths[axis] || extent == lengths[axis] / 2 + 1);
  };
  std::vector<int> axes(lengths.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, {}, [&](int axis) { return std::pair(std::abs(view.strides[axis]), -axis); });
  view.fixed_shape = view.fixed_strides = std::vector<bool>(axes.size());
  int below = -1;  // the axis before, while all strides so far are fixed
  for (const int axis : axes) {
    const Index stride = view.strides[axis];
    const bool dense = below >= 0 && stride % view.strides[below] == 0 &&
                       is_full(below, view.place == Place::staging ? lengths[below] : stride / view.strides[below]);
    view.fixed_shape[axis] = is_full(axis, view.shape[axis]);
    view.fixed_strides[axis] = stride == 1 || dense;
    if (view.shape[axis] > 1 || lengths[axis] > 1) below = view.fixed_strides[axis] ? axis : -1;
  }
}

/// A cosine or sine transform is a Fourier transform between two adaptors.
Step step_of(const AxisStep& own, const View& from, const View& target, Precision precision, Radices radices) {
  Step step = {own.kind, own.axis, own.length, from, target};
  if (const auto& what = own.trigonometry) {
    step.kind = what->type == 4 ? Kind::complex : what->type == 3 ? Kind::complex_to_real : Kind::real_to_complex;
    step.length = what->inner_length();
    for (Port* port : {&step.from.port, &step.to.port}) {
      port->stored = port->stored.value_or(ElementType{precision, Domain::real});
      port->adaptors.emplace_back(*what);
    }
  }
  if (!own.then.empty()) step.to.port.adaptors = own.then;
  step.algorithm = Algorithm::of(step.kind, step.length, radices);
  return step;
}

/// What a step before the last leaves in `work`. Axes whose turn has not come keep their extents in `from`.
View left_by(const AxisStep& step, const View& from, const View& work) {
  View left = {work.place, from.shape, work.strides, work.origin};
  left.shape[step.axis] = work.shape[step.axis];
  if (step.kind != Kind::complex_to_real) return left;
  // Each row of reals lies in its own spectrum.
  for (Index& stride : left.strides) stride *= 2;
  left.strides[step.axis] = 1;
  left.shape[step.axis] = step.length;
  left.origin *= 2;
  return left;
}

/// Sets what each step has to know of the others.
void relate(Steps& steps) {
  Shape lengths(steps.steps.front().from.shape.size());
  for (const Step& step : steps.steps) {
    const Trigonometry* what = step.to.port.trigonometry();
    lengths[step.axis] = what != nullptr ? what->length : step.algorithm.bluestein ? 0 : step.length;
  }
  steps.steps.front().first = steps.steps.back().last = true;
  for (Step& step : steps.steps) {
    step.aliased = step.from.place == step.to.place;
    mark_fixed(step.from, lengths);
    mark_fixed(step.to, lengths);
    if (step.to.place != Place::staging) continue;
    const Index elements = step.to.shape[0] * step.to.strides[0];
    steps.staging_elements = step.to.port.trigonometry() != nullptr ? ceil_div(elements, 2) : elements;
  }
}

}  // namespace

Shape cut_shape(const node::Transform& transform, Shape shape) {
  for (std::size_t i = 0; i < transform.axes.size(); ++i) {
    const bool halved = transform.kind == Kind::complex_to_real && i + 1 == transform.axes.size();
    Index& extent = shape[transform.axes[i]];
    extent = std::min(extent, halved ? transform.lengths[i] / 2 + 1 : transform.lengths[i]);
  }
  return shape;
}

Index staged_row(Index points, std::size_t axes) {
  constexpr Index kLinePoints = 16;
  return axes == 2 && points > 8 * kLinePoints ? round_up(points, kLinePoints) : points;
}

Algorithm Algorithm::of(Kind kind, Index length, Radices radices) {
  const bool paired = kind != Kind::complex && length % 2 == 0;
  const Index points = paired ? length / 2 : length;
  const Algorithm own = {paired, points, false, points};
  if (radices == Radices::mixed || is_power_of_two(points)) return own;
  return {paired, points, true, ceil_power_of_two(own.least_padded(kind))};
}

// An odd number of reals needs only half of the outputs, or has only half of the inputs. Otherwise the chirp is even,
// so its two ends may share a place.
Index Algorithm::least_padded(Kind kind) const {
  return kind != Kind::complex && !paired ? points + points / 2 : 2 * points - 2;
}

bool Algorithm::may_chirp() const { return bluestein || !is_smooth(points, kLargestPrime); }

std::size_t Steps::chirp_bytes() const {
  Index points = 0;
  for (const Step& step : steps) {
    if (step.algorithm.may_chirp()) points += 2 * step.algorithm.points + ceil_power_of_two(2 * step.algorithm.points);
  }
  return points * ElementType{precision, Domain::complex}.bytes();
}

Steps steps_of(const TransformRequest& request, Precision precision, Radices radices) {
  const auto& [kind, axes, lengths, direction, scales, trigonometry] = request.transform;
  View input = request.from;
  input.shape = cut_shape(request.transform, input.shape);
  const View target = target_of(request, input);
  std::vector<AxisStep> chain;
  if (kind == Kind::real_to_complex) chain.push_back({kind, axes.back(), lengths.back()});
  for (const std::size_t i : order_of(request.transform, target)) {
    chain.push_back({Kind::complex, axes[i], lengths[i]});
    if (kind == Kind::real_to_real) chain.back().trigonometry = trigonometry[i];
  }
  if (kind == Kind::complex_to_real) chain.push_back({kind, axes.back(), lengths.back()});
  if (!request.on_spectrum.empty()) add_way_back(request.on_spectrum, chain);
  Steps steps = steps_of(chain, input, request.to, target, precision, radices);
  steps.in_place = request.in_place;
  steps.round_trip = !request.on_spectrum.empty();
  for (Step& step : steps.steps)
    step.aliased |= request.in_place && step.from.place == Place::input && step.to.place == Place::output;
  return steps;
}

Steps steps_of(std::span<const AxisStep> chain, const View& from, const View& to, const View& staging,
               Precision precision, Radices radices) {
  const auto has_room = [&](const AxisStep& step) {
    return step.kind != Kind::complex_to_real || (&step != &chain.back() && to.strides[step.axis] == 1);
  };
  const View& work = to.port.is_plain() && std::ranges::all_of(chain, has_room) ? to : staging;
  Steps steps = {precision};
  View current = from;
  for (const AxisStep& step : chain) {
    View next = &step == &chain.back() ? to : left_by(step, current, work);
    steps.steps.push_back(step_of(step, current, next, precision, radices));
    current = std::move(next);
  }
  relate(steps);
  return steps;
}

}  // namespace texfft::detail
