#include <texfft/spectral/operator.hpp>

#include <algorithm>

#include <texfft/fft/arrays.hpp>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

constexpr auto kReal = Kind::real_to_complex;

/// The problem of the way back.
Problem inverse_of(const Problem& problem) {
  Problem back = problem;
  back.input_strides = {};
  back.shape = output_shape(problem);
  back.kind = problem.kind == kReal ? Kind::complex_to_real : Kind::complex;
  back.lengths = detail::arrays_of(problem).lengths;
  return back;
}

/// The multiplier has the spectrum's shape, but for the batch. With `hooked`, a hook multiplies in its place, and
/// counts its calls. Returns the description.
std::string expect_right(const Problem& problem, Domain domain, const Options& options, const Road& road = {},
                         bool hooked = false) {
  Problem apart = problem;
  apart.placement = Placement::out_of_place;
  const Problem back = inverse_of(apart);
  const Index bins = count_of(back.shape);
  const Hook hook = {
      detail::concat("auto on_spectrum(auto z, auto at) {\n",
                     "  texfft::detail::fetch_and_increment((unsigned*)texfft::array<unsigned>(at, 1) + at.flat);\n",
                     "  return z * texfft::array<float>(at, 0)[at.flat % ", bins, "];\n}")};
  const SpectralOperation operation = hooked ? SpectralOperation{.hook = hook} : SpectralOperation{back.shape, domain};
  const auto made =
      road.take(options, [&](const Options& tuned) { return SpectralOperator(problem, operation, tuned); });
  SCOPED_TRACE(made.describe());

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

TEXFFT_DEVICE_SUITE(Operators);

TEST_P(Operators, TheMiddlePassesAreOne) {
  for (const Problem& problem : {Problem{.shape = {60}, .batch = 5, .placement = Placement::in_place},
                                 Problem{.shape = {100}, .batch = 3, .kind = kReal, .lengths = {128}}}) {
    const std::string description = expect_right(problem, Domain::complex, options());
    EXPECT_EQ(description.find("launch 2"), std::string::npos) << description;
  }
  expect_right({.shape = {512}, .batch = 9}, Domain::real, options(),
               {"f32 operator complex rows 9 | 0 | 4>5>4 p8 t32 r1 lag16", "through a ring"});
}

TEST_P(Operators, AnyAxesLengthsAndFormats) {
  expect_right({.shape = {12, 2, 10}, .precision = Precision::f64, .kind = kReal, .axes = {0, 2}}, Domain::real,
               options());
  expect_right({.shape = {37}, .batch = 2, .output_format = ElementFormat::f16, .real_input = true}, Domain::complex,
               options());
  if (emulated()) return;
  for (const Shape& shape : {Shape{1}, Shape{2}, Shape{45}, Shape{4099}, Shape{48000}, Shape{1 << 17}, Shape{1, 6},
                             Shape{300, 37}, Shape{4096, 6}, Shape{24, 32, 30}}) {
    expect_right({.shape = shape, .batch = 2}, Domain::real, options());
    expect_right({.shape = shape, .batch = 2, .kind = kReal}, Domain::complex, options());
  }
}

TEST_P(Operators, SeededProblems) {
  check_each(device(), by_device(100, 2, 30), [](Index seed) {
    Dice dice(seed);
    Problem problem = random_problem(dice, 4096);
    while (problem.kind == Kind::complex_to_real) problem = random_problem(dice, 4096);
    if (problem.kind == kReal) problem.output_strides = {};
    SCOPED_TRACE(text_of(problem));
    expect_right(problem, dice.pick({Domain::real, Domain::complex}), options());
  });
}

TEST_F(GpuTest, AHookRunsOnceForEachBin) {
  // Both tiles have threads and lines to spare.
  expect_right({.shape = {30}, .batch = 6}, Domain::real, options(),
               {"f32 operator complex rows n30 | 0 | 5.6/4 t32 r1", "5.6/4"}, true);
  expect_right({.shape = {60}, .batch = 6, .kind = kReal}, Domain::real, options(),
               {"f32 operator r2c rows n30 | 0 | 5.6/4 t32 r1", "5.6/4"}, true);
}

TEST(CpuOperators, AMultiplierIsBroadcastOrRefused) {
  const Options cpu = {.device = Device::cpu()};
  const Problem problem = {.shape = {2, 2}, .kind = kReal};
  const std::array<float, 4> image = {1, 2, 3, 8};
  const std::array<float, 2> keeps_the_means_of_columns = {1, 0};
  std::array<float, 4> result = {};
  SpectralOperator(problem, {{2, 1}}, cpu).execute(image.data(), keeps_the_means_of_columns.data(), result.data());
  EXPECT_EQ(result, (std::array<float, 4>{2, 5, 2, 5}));
  EXPECT_TRUE(refuses([&] { SpectralOperator(problem, {{3}}, cpu); }, "(3) cannot be broadcast"));
  EXPECT_TRUE(refuses([&] { SpectralOperator(problem, {}, cpu); }, "a multiplier or a hook"));
}

}  // namespace
}  // namespace texfft::test
