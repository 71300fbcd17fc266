#include <texfft/fft/step_list.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// The axes that need a complex step, fastest in `target` first, or last where the real step follows them: its
/// neighbour can then share its launch. A transform of one point changes nothing.
std::vector<int> complex_axes(const Arrays& arrays, Kind kind, const View& target) {
  std::vector<int> axes = arrays.axes;
  if (kind != Kind::complex) axes.pop_back();
  std::erase_if(axes, [&](int axis) { return target.shape[axis] == 1; });
  if (axes.empty() && kind == Kind::complex) return {arrays.axes.back()};
  std::ranges::sort(axes, {}, [&](int axis) { return std::abs(target.strides[axis]); });
  if (kind == Kind::complex_to_real) std::ranges::reverse(axes);
  return axes;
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

void relate(Steps& steps) {
  Shape lengths(steps.steps.front().to.shape.size());
  for (const Step& step : steps.steps) {
    const Trigonometry* what = step.to.port.trigonometry();
    lengths[step.axis] = what != nullptr ? what->length : step.algorithm.bluestein ? 0 : step.length;
  }
  steps.steps.front().first = steps.steps.back().last = true;
  for (Step& step : steps.steps) {
    const bool input_to_output = step.from.place == Place::input && step.to.place == Place::output;
    step.aliased = step.from.place == step.to.place || (steps.in_place && input_to_output);
    mark_fixed(step.from, lengths);
    mark_fixed(step.to, lengths);
    if (step.to.place != Place::staging) continue;
    const Index elements = step.to.shape[0] * step.to.strides[0];
    steps.staging_elements = step.to.port.trigonometry() != nullptr ? ceil_div(elements, 2) : elements;
  }
}

}  // namespace

View cut_input(const Arrays& arrays, Kind kind) {
  View view = arrays.input;
  for (std::size_t i = 0; i < arrays.axes.size(); ++i) {
    const bool halved = kind == Kind::complex_to_real && i + 1 == arrays.axes.size();
    Index& extent = view.shape[arrays.axes[i]];
    extent = std::min(extent, halved ? arrays.lengths[i] / 2 + 1 : arrays.lengths[i]);
  }
  return view;
}

/// A store of part of a sector makes a GPU's L2 read the rest, so the long rows of a plane start on cache lines. With
/// more axes, the first step runs along whole planes, and a pad would put it out of line.
View staging_for(const Shape& shape, std::size_t axes) {
  constexpr Index kLinePoints = 16;
  Shape room = shape;
  if (axes == 2 && room.back() > 8 * kLinePoints) room.back() = round_up(room.back(), kLinePoints);
  return {Place::staging, shape, dense_strides(room)};
}

StepList::StepList(View input, Precision precision, bool in_place, Radices radices)
    : current_(std::move(input)), radices_(radices), steps_({.precision = precision, .in_place = in_place}) {}

void StepList::add(Kind kind, int axis, Index length, const View& target) {
  View next = {target.place, current_.shape, target.strides};
  next.shape[axis] = target.shape[axis];
  steps().push_back({kind, axis, length, current_, next, Algorithm::of(kind, length, radices_)});
  steps_.points *= static_cast<double>(length);
  current_ = next;
}

void StepList::add(const Trigonometry& what, int axis, const View& target) {
  const Kind kind = what.type == 4 ? Kind::complex : what.type == 3 ? Kind::complex_to_real : Kind::real_to_complex;
  const double points =
      steps_.points * static_cast<double>(what.type == 1 ? what.inner_length() : 2 * Index{what.length});
  add(kind, axis, what.inner_length(), target);
  steps_.points = points;
  for (Port* port : {&steps().back().from.port, &steps().back().to.port}) {
    port->stored = port->stored.value_or(ElementType{steps_.precision, Domain::real});
    port->adaptors.emplace_back(what);
  }
}

void StepList::add_all(Kind kind, const Arrays& arrays, const View& target) {
  if (kind == Kind::real_to_complex) add(kind, arrays.axes.back(), arrays.lengths.back(), target);
  for (const int axis : complex_axes(arrays, kind, target)) add(Kind::complex, axis, target.shape[axis], target);
}

Steps StepList::finish(const View& output) {
  View& last = steps().back().to;
  const Port own = last.port;
  last = output;
  if (!last.port.stored) last.port.stored = own.stored;
  last.port.adaptors.insert(last.port.adaptors.end(), own.adaptors.begin(), own.adaptors.end());
  relate(steps_);
  return std::move(steps_);
}

}  // namespace texfft::detail
