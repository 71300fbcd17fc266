#include <texfft/tests/support/ports.hpp>

#include <algorithm>
#include <cmath>

#include <texfft/fft/graph_of.hpp>
#include <texfft/tests/support/stored.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using enum Trigonometric;

Values reference_real_to_real(const Problem& problem, Values values) {
  Shape shape = problem.shape;
  const std::size_t count = problem.axes.empty() ? shape.size() : problem.axes.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Index axis = problem.axes.empty() ? static_cast<Index>(i) : problem.axes[i];
    const Index inner = count_of({shape.begin() + axis + 1, shape.end()});
    const Index held = shape[axis];
    const Index length = shape[axis] = problem.lengths.empty() ? held : problem.lengths[i];
    Values result(problem.batch * count_of(shape));
    for (Index line = 0; line < std::ssize(result) / length; ++line) {
      const auto place = [&](Index extent, Index j) { return (line / inner * extent + j) * inner + line % inner; };
      Values x(length);
      for (Index j = 0; j < std::min(held, length); ++j) x[j] = values[place(held, j)];
      x = reference_trigonometric(x, problem.trigonometric[i % problem.trigonometric.size()], problem.norm);
      for (Index j = 0; j < length; ++j) result[place(length, j)] = x[j];
    }
    values = result;
  }
  return values;
}

constexpr const char* kWeighing = R"(
__device__ texfft::Real weight(texfft::Element at) {
  auto sum = at.batch;
  int factor = 1;
  for (const auto i : at.index) sum += ++factor * i;
  return at.scalar(1) + sum % 7;
}
auto on_load(auto value, auto at) { return value * weight(at); }
auto on_store(auto value, texfft::Element at) {
  texfft::detail::fetch_and_increment(const_cast<unsigned*>(at.array<unsigned>(2)) + at.flat);
  return value * weight(at);
}
)";

Values weighed(Values values, Shape shape) {
  shape.insert(shape.begin(), std::ssize(values));
  Shape index(shape.size());
  for (Exact& value : values) {
    Index sum = 0;
    for (Index axis = 0; axis < std::ssize(index); ++axis) sum += (axis + 1) * index[axis];
    value *= 0.5L + sum % 7;
    advance(index, shape);
  }
  return values;
}

}  // namespace

/// SciPy's definitions are all sums of x[i] times the cosine or sine of 2 pi (2 i + a) (2 k + b) / 4 m, where the norm
/// counts m points. That is a Fourier transform of 4 m points.
Values reference_trigonometric(Values x, Trigonometric kind, Norm norm) {
  const Index n = std::ssize(x);
  const auto number = static_cast<std::size_t>(kind);
  const Index a = std::array{0, 1, 0, 1, 2, 1, 2, 1}[number];
  const Index b = std::array{0, 0, 1, 1, 2, 2, 1, 1}[number];
  const Index points = 2 * (n + (kind == dct1 ? -1 : kind == dst1 ? 1 : 0));
  // A sample that is its own mirror image counts once, and every other twice.
  const auto is_own_image = [&](Index twice) { return twice % points == 0; };
  const long double root = norm == Norm::ortho ? std::sqrt(2.0L) : 1;
  Values spread(4 * points);
  for (Index i = 0; i < n; ++i) spread[2 * i + a] = x[i] * (is_own_image(2 * i + a) ? root : 2);
  spread = reference_dft(spread);
  const long double divisor = norm == Norm::ortho ? std::sqrt(points * 1.0L) : norm == Norm::forward ? points : 1;
  for (Index k = 0; k < n; ++k) {
    const Exact bin = spread[2 * k + b];
    x[k] = (kind < dst1 ? bin.real() : -bin.imag()) / divisor / (is_own_image(2 * k + b) ? root : 1);
  }
  return x;
}

Problem random_trigonometric(Dice& dice, Index most_points) {
  Problem problem = random_problem(dice, most_points);
  while (problem.kind != Kind::complex) problem = random_problem(dice, most_points);
  const detail::Arrays arrays = detail::arrays_of(problem);
  problem.kind = Kind::real_to_real;
  problem.axes.clear();
  for (std::size_t i = 0; i < arrays.transform.axes.size(); ++i) {
    problem.axes.push_back(arrays.transform.axes[i] - 1);
    problem.trigonometric.push_back(
        static_cast<Trigonometric>(dice.between(arrays.transform.lengths[i] == 1 ? 1 : 0, 7)));
  }
  return problem;
}

void expect_right_through_ports(const Plan& plan, Index misalignment, std::uint64_t seed) {
  const Problem& problem = plan.problem();
  SCOPED_TRACE(text_of(problem) + "\n" + plan.describe());
  const Values input = random_input(problem, seed);
  Values expected = problem.kind == Kind::real_to_real ? reference_real_to_real(problem, input)
                                                       : reference_transform(problem, direction_of(problem), input);
  for (Exact& value : expected)
    value = (problem.real_output ? value.real() : value) * static_cast<long double>(problem.scale);
  const Values actual = transformed(plan, direction_of(problem), input, misalignment);
  if (problem.output_format == ElementFormat::i8 || problem.output_format == ElementFormat::i16) {
    EXPECT_TRUE(are_rounded(detail::output_type(problem), actual, expected, expected));
  } else {
    EXPECT_LE(relative_error(actual, expected), tolerance_of(problem.precision, problem.output_format));
  }
}

Problem with_weighing_hooks(Problem problem) {
  problem.load_hook = problem.store_hook = {kWeighing};
  return problem;
}

void expect_hooks_see_each_element(const Plan& plan, Index misalignment, std::uint64_t seed) {
  const Problem& problem = plan.problem();
  SCOPED_TRACE(text_of(problem) + "\n" + plan.describe());
  std::vector<unsigned> calls(problem.batch * count_of(output_shape(problem)));
  const Buffer counters(plan.device(), calls.size() * sizeof(unsigned));
  counters.fill({});

  const Direction direction = direction_of(problem);
  const Values input = random_input(problem, seed);
  const Values expected =
      weighed(reference_transform(problem, direction, weighed(input, problem.shape)), output_shape(problem));
  const Values actual =
      transformed(plan.with({{nullptr, nullptr, counters.data()}, {0, 0.5}}), direction, input, misalignment);
  EXPECT_LE(relative_error(actual, expected), tolerance_of(problem.precision));
  counters.read(0, calls.data(), counters.size());
  EXPECT_EQ(std::ranges::count(calls, 1), std::ssize(calls));
}

}  // namespace texfft::test
