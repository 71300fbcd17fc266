#include <texfft/tests/support/transform.hpp>

#include <gtest/gtest.h>

#include <cmath>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>

namespace texfft::test {
namespace {

Shape with_batch(Index batch, Shape shape) {
  shape.insert(shape.begin(), batch);
  return shape;
}

}  // namespace

double error_bound(const Problem& problem) {
  const bool single = problem.precision == Precision::f32;
  const Index points = count_of(detail::arrays_of(problem).transform.lengths);
  // An `ortho` scale is itself rounded, and the error of a few values is a matter of luck.
  const bool typical = problem.norm != Norm::ortho && points * problem.batch >= 64;
  if (problem.kind == Kind::complex && detail::is_power_of_two(points) && typical) {
    return (single ? 0x1p-24 : 0x1p-53) * std::sqrt(std::log2(points));
  }
  return single ? 1e-6 : 2e-15;
}

Array input_array(const Problem& problem, Device device, Index misalignment) {
  return {device, detail::input_type(problem), with_batch(problem.batch, problem.shape), problem.input_strides,
          misalignment};
}

Array output_array(const Problem& problem, Device device, Index misalignment) {
  return {device, detail::output_type(problem), with_batch(problem.batch, output_shape(problem)),
          problem.output_strides, misalignment};
}

Values random_input(const Problem& problem, std::uint64_t seed) {
  Values input = random_values(problem.batch * count_of(problem.shape), detail::input_type(problem), seed);
  if (problem.input_strides.empty()) return input;
  const Array shared = input_array(problem, Device::cpu());
  shared.write(input);
  return shared.read();
}

Values transformed(const Plan& plan, Direction direction, const Values& input, Index misalignment) {
  const auto call = direction == Direction::forward ? &Plan::forward : &Plan::inverse;
  const Array to = output_array(plan.problem(), plan.device(), misalignment);
  if (plan.problem().placement == Placement::in_place) {
    to.write(input);
    (plan.*call)(to.data(), to.data(), nullptr, {});
  } else {
    const Array from = input_array(plan.problem(), plan.device(), misalignment);
    from.write(input);
    const Values before = from.read();
    (plan.*call)(from.data(), to.data(), nullptr, {});
    EXPECT_TRUE(from.read() == before && from.guards_intact()) << "the input was written";
  }
  EXPECT_TRUE(to.guards_intact()) << "memory around the output was written";
  return to.read();
}

void expect_matches_reference(const Plan& plan, double tolerance, Index misalignment, std::uint64_t seed) {
  const Problem& problem = plan.problem();
  SCOPED_TRACE(text_of(problem) + "\n" + plan.describe());
  const Values input = random_input(problem, seed);
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    const bool forward = direction == Direction::forward;
    if (problem.kind == (forward ? Kind::complex_to_real : Kind::real_to_complex)) continue;
    const double error = relative_error(transformed(plan, direction, input, misalignment),
                                        reference_transform(problem, direction, input));
    EXPECT_LE(error, tolerance > 0 ? tolerance : error_bound(problem)) << (forward ? "forward" : "inverse");
  }
}

void expect_matches_reference(const Problem& problem, const Options& options, double tolerance) {
  SCOPED_TRACE(options.twiddles);
  expect_matches_reference(Plan(problem, options), tolerance);
}

std::string text_of(const Problem& problem) {
  using detail::shape_text;
  std::string ports = detail::concat(", ", detail::name_of(detail::input_type(problem)), " to ",
                                     detail::name_of(detail::output_type(problem)));
  for (const Trigonometric kind : problem.trigonometric)
    ports += detail::concat(", trigonometric ", static_cast<int>(kind));
  return detail::concat("shape ", shape_text(problem.shape), ", batch ", problem.batch, ", ",
                        detail::name_of(problem.precision), ", kind ", static_cast<int>(problem.kind), ", axes (",
                        detail::join(problem.axes), "), lengths ", shape_text(problem.lengths), ", norm ",
                        static_cast<int>(problem.norm), problem.placement == Placement::in_place ? ", in place" : "",
                        ", strides ", shape_text(problem.input_strides), " to ", shape_text(problem.output_strides),
                        ports);
}

}  // namespace texfft::test
