#include <texfft/tests/support/in_place_real.hpp>

#include <gtest/gtest.h>

#include <limits>

#include <texfft/fft/graph_of.hpp>

namespace texfft::test {
namespace {

/// Rows of `length` reals as the points that they lie in. The padding is NaN.
Values packed(const Values& reals, Index length) {
  const auto padding = std::numeric_limits<long double>::quiet_NaN();
  Values points;
  for (Index row = 0; row < std::ssize(reals); row += length) {
    const auto at = [&](Index i) { return i < length ? reals[row + i].real() : padding; };
    for (Index i = 0; i <= length; i += 2) points.emplace_back(at(i), at(i + 1));
  }
  return points;
}

Values unpacked(const Values& points, Index length) {
  Values reals;
  for (Index row = 0; row < std::ssize(points); row += length / 2 + 1) {
    for (Index i = 0; i < length; ++i) {
      const Exact point = points[row + i / 2];
      reals.emplace_back(i % 2 == 0 ? point.real() : point.imag());
    }
  }
  return reals;
}

}  // namespace

Problem real_in_place(Kind kind, const Shape& shape, Index batch, Precision precision) {
  Problem problem = {.shape = shape,
                     .batch = batch,
                     .precision = precision,
                     .kind = kind,
                     .lengths = shape,
                     .placement = Placement::in_place};
  if (kind == Kind::complex_to_real) problem.shape.back() = shape.back() / 2 + 1;
  return problem;
}

void expect_right_in_place(const Plan& plan) {
  const Problem& problem = plan.problem();
  SCOPED_TRACE(text_of(problem) + "\n" + plan.describe());
  const bool forward = problem.kind == Kind::real_to_complex;
  const Index length = detail::arrays_of(problem).transform.lengths.back();
  const Values input = random_values(problem.batch * count_of(problem.shape), detail::input_type(problem), 1);
  const Array array = forward ? output_array(problem, plan.device()) : input_array(problem, plan.device());
  array.write(forward ? packed(input, length) : input);
  forward ? plan.forward(array.data(), array.data()) : plan.inverse(array.data(), array.data());
  const Values expected = reference_transform(problem, direction_of(problem), input);
  EXPECT_LE(relative_error(forward ? array.read() : unpacked(array.read(), length), expected), error_bound(problem));
  EXPECT_TRUE(array.guards_intact());
}

}  // namespace texfft::test
