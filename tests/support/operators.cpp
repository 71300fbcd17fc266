#include <texfft/tests/support/operators.hpp>

#include <algorithm>

#include <texfft/fft/graph_of.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

/// The problem of the way back.
Problem inverse_of(const Problem& problem) {
  Problem back = problem;
  back.input_strides = {};
  back.shape = output_shape(problem);
  back.kind = problem.kind == Kind::real_to_complex ? Kind::complex_to_real : Kind::complex;
  back.lengths = detail::arrays_of(problem).transform.lengths;
  return back;
}

}  // namespace

Problem random_operator_problem(Dice& dice, Index most_points) {
  Problem problem = random_problem(dice, most_points);
  while (problem.kind == Kind::complex_to_real) problem = random_problem(dice, most_points);
  if (problem.kind == Kind::real_to_complex) problem.output_strides = {};
  return problem;
}

std::string expect_operator(const Problem& problem, Domain domain, const Options& options, const Road& road,
                            bool hooked) {
  Problem apart = problem;
  apart.placement = Placement::out_of_place;
  const Problem back = inverse_of(apart);
  const Index bins = count_of(back.shape);
  const Hook hook = {
      detail::concat("auto on_spectrum(auto z, auto at) {\n",
                     "  texfft::detail::fetch_and_increment((unsigned*)texfft::array<unsigned>(at, 1) + at.flat);\n",
                     "  return z * texfft::array<texfft::Real>(at, 0)[at.flat % ", bins, "];\n}")};
  const SpectralOperation operation = hooked ? SpectralOperation{.hook = hook} : SpectralOperation{back.shape, domain};
  const auto made =
      road.take(options, [&](const Options& tuned) { return SpectralOperator(problem, operation, tuned); });
  SCOPED_TRACE(text_of(problem) + "\n" + made.describe());

  const Values input = random_input(problem);
  const Values factors = random_values(bins, {problem.precision, domain}, 2);
  Values spectrum = reference_transform(apart, Direction::forward, input);
  for (Index i = 0; i < std::ssize(spectrum); ++i) spectrum[i] *= factors[i % bins];

  const Array from = input_array(apart, options.device);
  const Array other = output_array(back, options.device);
  const Array& to = problem.placement == Placement::in_place ? from : other;
  const Array multiplier(options.device, {problem.precision, domain}, back.shape);
  std::vector<unsigned> calls(spectrum.size());
  const Buffer counters(options.device, calls.size() * sizeof(unsigned));
  counters.fill({});
  from.write(input);
  multiplier.write(factors);
  made.with({{multiplier.data(), counters.data()}}).execute(from.data(), multiplier.data(), to.data());
  EXPECT_LE(relative_error(to.read(), reference_transform(back, Direction::inverse, spectrum)),
            tolerance_of(problem.precision, problem.output_format));
  EXPECT_TRUE(to.guards_intact());
  counters.read(0, calls.data(), counters.size());
  EXPECT_EQ(std::ranges::count(calls, hooked ? 1 : 0), std::ssize(calls));
  return made.describe();
}

}  // namespace texfft::test
