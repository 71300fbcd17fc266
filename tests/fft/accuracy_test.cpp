#include <texfft/core/integers.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

// Transforms of seeded data against the reference. Every check also watches the input and the memory around the output.

namespace texfft::test {
namespace {

using detail::power_of_two;

TEXFFT_DEVICE_SUITE(Accuracy);

/// Enough rows to average the error over and to fill several blocks, and an odd number of them.
Index batch_for(Index length) { return 8192 / length / 2 * 2 + (length <= 32768 ? 3 : 1); }

void expect_complex(const Shape& lengths, Precision precision, const Options& options) {
  for (const Index length : lengths) {
    expect_matches_reference({.shape = {length}, .batch = batch_for(length), .precision = precision}, options);
  }
}

void expect_real_both_ways(Problem problem, const Options& options) {
  problem.kind = Kind::real_to_complex;
  expect_matches_reference(problem, options);
  problem.lengths = problem.shape;
  problem.shape = output_shape(problem);
  problem.kind = Kind::complex_to_real;
  expect_matches_reference(problem, options);
}

void expect_real(const Shape& lengths, Precision precision, const Options& options) {
  for (const Index length : lengths) {
    expect_real_both_ways({.shape = {length}, .batch = batch_for(length), .precision = precision}, options);
  }
}

void expect_random_problems(std::uint64_t seed, int count, Index most_points, const Options& options) {
  Dice dice(seed);
  std::vector<Problem> problems(count);
  for (Problem& problem : problems) problem = random_problem(dice, most_points);
  check_each(options.device, count, [&](Index i) {
    const Problem& problem = problems[i];
    SCOPED_TRACE(text_of(problem));
    // Zero strides and lone values make the error far from typical, so the looser bound holds here.
    expect_matches_reference(Plan(problem, options), problem.precision == Precision::f32 ? 1e-6 : 2e-15, i % 4);
  });
}

Shape powers(int first, int last, int step = 1) {
  Shape lengths;
  for (int stages = first; stages <= last; stages += step) lengths.push_back(power_of_two(stages));
  return lengths;
}

TEST_P(Accuracy, ShortPowersOfTwoInSingle) {
  expect_complex(by_device(powers(0, 13), powers(0, 12, 3), powers(0, 13)), Precision::f32, options());
}

TEST_P(Accuracy, ShortPowersOfTwoInDouble) {
  expect_complex(by_device(powers(0, 13), powers(1, 13, 4), powers(0, 13)), Precision::f64, options());
}

TEST_P(Accuracy, LongPowersOfTwoInSingle) {
  expect_complex(by_device(powers(14, 19), powers(14, 17, 3), powers(14, 20)), Precision::f32, options());
}

TEST_P(Accuracy, LongPowersOfTwoInDouble) {
  expect_complex(by_device(powers(14, 19), powers(15, 15), powers(14, 20)), Precision::f64, options());
}

TEST_P(Accuracy, OneTransformAlone) {
  for (const Index length : by_device(powers(6, 13), powers(12, 12), powers(10, 16, 3))) {
    expect_matches_reference({.shape = {length}}, options());
  }
}

TEST_P(Accuracy, InPlace) {
  for (const Index length : by_device(powers(0, 16), powers(9, 9), powers(9, 18, 3))) {
    expect_matches_reference({.shape = {length}, .batch = batch_for(length), .placement = Placement::in_place},
                             options());
  }
  expect_matches_reference({.shape = {32, 64}, .batch = 3, .placement = Placement::in_place}, options());
}

TEST_P(Accuracy, EveryNorm) {
  for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward, Norm::none}) {
    expect_matches_reference({.shape = {512}, .batch = 19, .norm = norm}, options());
    expect_matches_reference({.shape = {32, 64}, .batch = 3, .norm = norm}, options());
    expect_real_both_ways({.shape = {256}, .batch = 35, .norm = norm}, options());
  }
}

TEST_P(Accuracy, RealPowersOfTwo) {
  expect_real(by_device(powers(0, 17), Shape{2, 256, 65536}, powers(1, 19, 3)), Precision::f32, options());
  expect_real(by_device(powers(0, 17), Shape{1024}, powers(3, 18, 5)), Precision::f64, options());
}

TEST_P(Accuracy, OtherLengths) {
  const Shape many = {3, 5, 6, 7, 12, 31, 33, 63, 65, 127, 129, 1000, 1025, 4095, 4099, 8191, 44100, 65537};
  expect_complex(by_device(many, Shape{3, 129, 10007}, Shape{3, 129, 1000, 4099, 8191, 65537}), Precision::f32,
                 options());
  expect_complex(by_device(many, Shape{1000}, Shape{7, 4095, 44100}), Precision::f64, options());
}

TEST_P(Accuracy, OtherRealLengths) {
  const Shape many = {3, 5, 6, 10, 14, 63, 66, 130, 1000, 1001, 8194, 10007, 44100};
  expect_real(by_device(many, Shape{6, 1001}, Shape{6, 1001, 10007, 44100}), Precision::f32, options());
  expect_real(by_device(many, Shape{30}, Shape{63, 44100}), Precision::f64, options());
}

/// No bound is above cuFFT's error on an H100. They need the odd butterflies' order of terms, and the form of the
/// real post-processing.
TEST_P(Accuracy, ShortRealKernelsRoundLittle) {
  if (!options().device.is_gpu()) GTEST_SKIP() << "the CPU engine has its own butterflies";
  const Road in_one_thread{"f64 r2c rows n6 | 0 | 6/64 t64 r4", "6/64"};
  Problem problem{.shape = {13}, .batch = 4001, .precision = Precision::f64, .kind = Kind::real_to_complex};
  expect_matches_reference(problem, options(), 9e-17);
  problem.shape = {12};
  expect_matches_reference(in_one_thread.take(options(), [&](const Options& tuned) { return Plan(problem, tuned); }),
                           1.05e-16);
}

TEST_P(Accuracy, ImagesAndVolumes) {
  const std::vector<Shape> few = {{128, 256}, {8, 16, 32}};
  const std::vector<Shape> many = {{128, 256}, {8, 16, 32}, {512, 512}, {16384, 8}, {45, 70}};
  for (const Shape& shape : by_device(many, few, many)) {
    expect_matches_reference({.shape = shape}, options());
    expect_real_both_ways({.shape = shape}, options());
  }
}

TEST_P(Accuracy, PaddedAndCut) {
  expect_matches_reference({.shape = {300}, .batch = 5, .lengths = {512}}, options());
  expect_matches_reference({.shape = {700}, .batch = 5, .lengths = {512}}, options());
  expect_matches_reference({.shape = {20001}, .kind = Kind::real_to_complex, .lengths = {65536}}, options());
  expect_matches_reference({.shape = {9, 40}, .kind = Kind::complex_to_real, .lengths = {16, 32}}, options());
}

TEST_P(Accuracy, RandomSmallProblems) { expect_random_problems(1, by_device(1500, 6, 120), 1024, options()); }

TEST_P(Accuracy, MoreRandomSmallProblems) { expect_random_problems(2, by_device(1500, 6, 100), 128, options()); }

TEST_P(Accuracy, RandomLargeProblems) { expect_random_problems(3, by_device(100, 2, 80), 32768, options()); }

}  // namespace
}  // namespace texfft::test
