#include <texfft/fft/steps.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/step_list.hpp>

namespace texfft::detail {
namespace {

/// Where the steps before the last leave their results. Only an output with a plain port can hold them, and that of
/// `complex_to_real` is too small.
View target_of(const Problem& problem, const Arrays& arrays, const View& input) {
  Shape shape = arrays.output.shape;
  if (problem.kind == Kind::complex_to_real) {
    shape[arrays.axes.back()] = input.shape[arrays.axes.back()];
    if (problem.overwrite_input && shape == input.shape && input.port.is_plain() && !overlap_in(input)) return input;
  } else if (arrays.output.port.is_plain()) {
    return arrays.output;
  }
  return staging_for(shape, arrays.axes.size());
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
  const bool in_place = problem.placement == Placement::in_place;
  if (element_count(arrays.output.shape) == 0) return {.precision = problem.precision, .in_place = in_place};

  const View input = cut_input(arrays, problem.kind);
  const View target = target_of(problem, arrays, input);
  StepList list(input, problem.precision, in_place, radices);
  if (problem.kind == Kind::real_to_real) {
    std::vector<std::size_t> order(arrays.axes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::abs(target.strides[arrays.axes[i]]); });
    for (const std::size_t i : order) list.add(arrays.trigonometry[i], arrays.axes[i], target);
  } else {
    list.add_all(problem.kind, arrays, target);
  }
  if (problem.kind == Kind::complex_to_real)
    list.add(problem.kind, arrays.axes.back(), arrays.lengths.back(), arrays.output);
  return list.finish(arrays.output);
}

}  // namespace texfft::detail
