#include <cmath>

#include <texfft/fft/arrays.hpp>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using enum Trigonometric;

constexpr std::array kAll = {dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4};

/// SciPy's definitions are all sums of x[i] times the cosine or sine of 2 pi (2 i + a) (2 k + b) / 4 m, where the norm
/// counts m points. That is a Fourier transform of 4 m points.
Values reference_line(Values x, Trigonometric kind, Norm norm) {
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

Values reference(const Problem& problem, Values values) {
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
      x = reference_line(x, problem.trigonometric[i % problem.trigonometric.size()], problem.norm);
      for (Index j = 0; j < length; ++j) result[place(length, j)] = x[j];
    }
    values = result;
  }
  return values;
}

void expect_right(Problem problem, const std::vector<Trigonometric>& kinds, const Options& options,
                  const Road& road = {}) {
  problem.kind = Kind::real_to_real;
  problem.trigonometric = kinds;
  const Plan plan = road.take(options, [&](const Options& tuned) { return Plan(problem, tuned); });
  const Values input = random_input(problem);
  EXPECT_LE(relative_error(transformed(plan, Direction::forward, input, 1), reference(problem, input)),
            tolerance_of(problem.precision, problem.output_format))
      << "kind " << static_cast<int>(kinds[0]) << "\n"
      << plan;
}

TEST(CpuTrigonometric, TheReferenceGivesSciPysValues) {
  const Values x = {1, 2, 4};
  EXPECT_LE(relative_error(reference_line(x, dct1, Norm::backward), {9, -3, 1}), 1e-18);
  EXPECT_LE(relative_error(reference_line(x, dct2, Norm::backward), {14, -std::sqrt(27.0L), 1}), 1e-18);
  EXPECT_LE(relative_error(reference_line(x, dst3, Norm::backward), {5 + std::sqrt(12.0L), -2, 5 - std::sqrt(12.0L)}),
            1e-18);
}

TEXFFT_DEVICE_SUITE(Trigonometrics);

TEST_P(Trigonometrics, EveryTypeAtEverySortOfLength) {
  int number = 0;
  for (const Trigonometric kind : kAll) {
    const Shape few = {std::array{9, 16, 74, 15, 36, 37, 15, 12}[static_cast<int>(kind)]};
    const Shape many = {1, 2, 3, 8, 15, 37, 74, 1000, 2053, 8192};
    for (const Index length : by_device(many, few, many)) {
      if (kind == dct1 && length == 1) continue;
      const auto precision = ++number % 4 == 0 ? Precision::f64 : Precision::f32;
      expect_right({.shape = {length}, .batch = 3, .precision = precision, .norm = static_cast<Norm>(number % 3)},
                   {kind}, options());
    }
  }
}

TEST_P(Trigonometrics, AxesPaddingPlacementAndFormats) {
  expect_right({.shape = {8, 8}, .batch = 37, .placement = Placement::in_place}, {dct2}, options(),
               {"", "one block, 4 x 4"});
  expect_right({.shape = {4, 8, 16}, .batch = 3}, {dst4, dct3, dct2}, options(), {"", "one block, 8 x 4 x 2"});
  expect_right({.shape = {5, 3, 12},
                .axes = {0, 2},
                .lengths = {8, 10},
                .input_format = ElementFormat::i16,
                .output_format = ElementFormat::bf16},
               {dst3, dct4}, options());
  expect_right({.shape = {2048}, .batch = 5, .placement = Placement::in_place}, {dct2}, options(),
               {"f32 trigonometric r2c rows 10 | 0 | 5>5 p8 t32 r1 lag16 ahead8", "through a ring"});
  expect_right({.shape = {64, 32}, .batch = 5}, {dct3}, options(),
               {"f32 trigonometric c2r rows 4 + c2r columns 5 | 0 | 4>5 p8 t32 r1 lag16 ahead8", "trailing"});
}

TEST_P(Trigonometrics, SeededProblems) {
  check_each(device(), by_device(100, 2, 40), [](Index seed) {
    Dice dice(seed);
    Problem problem = random_problem(dice, 2048);
    while (problem.kind != Kind::complex) problem = random_problem(dice, 2048);
    const detail::Arrays arrays = detail::arrays_of(problem);
    std::vector<Trigonometric> kinds;
    problem.axes.clear();
    for (std::size_t i = 0; i < arrays.axes.size(); ++i) {
      problem.axes.push_back(arrays.axes[i] - 1);
      kinds.push_back(kAll[dice.between(arrays.lengths[i] == 1 ? 1 : 0, 7)]);
    }
    SCOPED_TRACE(text_of(problem));
    expect_right(problem, kinds, options());
  });
}

TEST(CpuTrigonometric, BadProblemsAreRefused) {
  const Options cpu = {.device = Device::cpu()};
  Problem problem = {.shape = {1, 4}, .kind = Kind::real_to_real, .trigonometric = {dct1}};
  EXPECT_TRUE(refuses([&] { Plan(problem, cpu); }, "axis 0 is 1"));
  problem.trigonometric = {dct2, dct2, dct2};
  EXPECT_TRUE(refuses([&] { Plan(problem, cpu); }, "3 cosine or sine transforms for 2"));
  problem.trigonometric = {};
  std::array<float, 8> data = {};
  EXPECT_TRUE(refuses([&] { Plan(problem, cpu).inverse(data.data(), &data[4]); }, "forward only"));
}

}  // namespace
}  // namespace texfft::test
