#include <texfft/fft/steps.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/arrays.hpp>

namespace texfft::detail {
namespace {

/// The part of the input that the transform reads.
View cut_input(const Arrays& arrays, Kind kind) {
  View view = arrays.input;
  for (std::size_t i = 0; i < arrays.axes.size(); ++i) {
    const bool halved = kind == Kind::complex_to_real && i + 1 == arrays.axes.size();
    Index& extent = view.shape[arrays.axes[i]];
    extent = std::min(extent, halved ? arrays.lengths[i] / 2 + 1 : arrays.lengths[i]);
  }
  return view;
}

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

/// Where the complex steps of `complex_to_real` work: the output's shape, but the input's extent on the halved axis.
///
/// A store of part of a sector makes a GPU's L2 read the rest, so the long rows of a plane start on cache lines. With
/// more axes, the first step runs along whole planes, and a pad would put it out of line.
View staging_for(const Arrays& arrays, const View& input) {
  constexpr Index kLinePoints = 16;
  Shape shape = arrays.output.shape;
  shape[arrays.axes.back()] = input.shape[arrays.axes.back()];
  Shape room = shape;
  if (arrays.axes.size() == 2 && room.back() > 8 * kLinePoints) room.back() = round_up(room.back(), kLinePoints);
  return {Place::staging, shape, dense_strides(room)};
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
  for (const Step& step : steps.steps) lengths[step.axis] = step.algorithm.bluestein ? 0 : step.length;
  steps.steps.front().first = steps.steps.back().last = true;
  for (Step& step : steps.steps) {
    const bool input_to_output = step.from.place == Place::input && step.to.place == Place::output;
    step.aliased = step.from.place == step.to.place || (steps.in_place && input_to_output);
    mark_fixed(step.from, lengths);
    mark_fixed(step.to, lengths);
  }
}

}  // namespace

Algorithm Algorithm::of(Kind kind, Index length, Radices radices) {
  const bool paired = kind != Kind::complex && length % 2 == 0;
  const Index points = paired ? length / 2 : length;
  if (is_smooth(points, radices == Radices::mixed ? kLargestPrime : 2)) return {paired, points, false, points};
  // The chirp is even, so its two ends may share a place.
  return {paired, points, true, power_of_two(ceil_log2(2 * points - 2))};
}

Steps decompose(const Problem& problem, Radices radices) {
  const Arrays arrays = arrays_of(problem);
  Steps result = {.precision = problem.precision, .in_place = problem.placement == Placement::in_place};
  if (element_count(arrays.output.shape) == 0) return result;

  View current = cut_input(arrays, problem.kind);
  // Each step brings one axis to its extent in `target`; axes whose turn has not come keep the input's.
  const auto add_step = [&](Kind kind, int axis, Index length, const View& target) {
    View next = {target.place, current.shape, target.strides};
    next.shape[axis] = target.shape[axis];
    result.steps.push_back({kind, axis, length, current, next, Algorithm::of(kind, length, radices)});
    result.points *= length;
    current = next;
  };
  const auto add_real_step = [&] { add_step(problem.kind, arrays.axes.back(), arrays.lengths.back(), arrays.output); };

  if (problem.kind == Kind::real_to_complex) add_real_step();
  const View target = problem.kind == Kind::complex_to_real ? staging_for(arrays, current) : arrays.output;
  for (const int axis : complex_axes(arrays, problem.kind, target)) {
    add_step(Kind::complex, axis, target.shape[axis], target);
  }
  if (current.place == Place::staging) result.staging_elements = target.shape[0] * target.strides[0];
  if (problem.kind == Kind::complex_to_real) add_real_step();
  relate(result);
  return result;
}

}  // namespace texfft::detail
