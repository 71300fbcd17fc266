// Random problems that outgrow L2, and so get clusters, trailing passes and rings.

#include <texfft/core/integers.hpp>
#include <texfft/fft/layout.hpp>
#include <texfft/tests/stress/versus_cpu.hpp>
#include <texfft/tests/support/convolution.hpp>

namespace texfft::test {
namespace {

using Streaming = GpuTest;

constexpr int kVariations = 2;

Index power_between(Dice& dice, int low, int high) { return Index{1} << dice.between(low, high); }

Precision random_precision(Dice& dice) { return dice.one_in(4) ? Precision::f64 : Precision::f32; }

/// How many arrays of `points` make a problem stream.
Index streaming_count(Dice& dice, Precision precision, Index points) {
  const Index least = streaming_points() / (precision == Precision::f32 ? 1 : 2);
  return detail::ceil_div(dice.between(least, least * 5 / 4), points);
}

/// The shape numbers take the families in turn.
Problem transform_of_family(int number, Dice& dice) {
  switch (number % 8) {
    case 0:
      return {.shape = {power_between(dice, 14, 17)}};
    case 1:
      return {.shape = {power_between(dice, 17, 24)}};
    case 2:
      return {.shape = {power_between(dice, 10, 16), dice.between(16, 64)}, .axes = {0}};
    case 3:
      return {.shape = {power_between(dice, 7, 10), power_between(dice, 7, 10)}};
    case 4:
      return {.shape = {power_between(dice, 4, 7), power_between(dice, 4, 7), power_between(dice, 4, 7)}};
    case 5:
      return {.shape = {4 * dice.extent(1 << 16) + dice.between(8193, 9000)}};
    case 6:
      return {.shape = {power_between(dice, 11, 13), dice.one_in(2) ? 1024 : dice.between(520, 1100)}};
    default:
      return {.shape = {dice.between(100, 600), dice.between(100, 600)}};
  }
}

/// Gaps between the arrays and perhaps their elements, and perhaps the batch backwards.
Shape sliced_strides(Dice& dice, Shape shape) {
  shape.insert(shape.begin(), 1);
  Shape strides = detail::dense_strides(shape);
  const Index step = dice.pick({1, 1, 2});
  for (Index& stride : strides) stride *= step;
  strides[0] += dice.between(1, 9);
  if (dice.one_in(3)) strides[0] = -strides[0];
  return strides;
}

Variation draw_transform(int number, Dice& dice) {
  Problem problem = transform_of_family(number, dice);
  const Index points = count_of(problem.shape);
  problem.precision = random_precision(dice);
  problem.kind = dice.pick({Kind::complex, Kind::complex, Kind::real_to_complex, Kind::complex_to_real});
  if (problem.kind == Kind::complex_to_real) {
    Index& halved = problem.axes.empty() ? problem.shape.back() : problem.shape[problem.axes.back()];
    halved = halved / 2 + 1;
  }
  if (dice.one_in(3)) problem.input_strides = sliced_strides(dice, problem.shape);
  if (problem.kind == Kind::complex && dice.one_in(2)) {
    problem.placement = Placement::in_place;
    problem.output_strides = problem.input_strides;
  } else if (dice.one_in(4)) {
    problem.output_strides = sliced_strides(dice, output_shape(problem));
  }
  return [problem, points](Dice& dice) mutable {
    problem.batch = streaming_count(dice, problem.precision, points);
    problem.norm = dice.pick({Norm::backward, Norm::ortho, Norm::forward});
    return expect_matches_cpu(problem, dice);
  };
}

/// The signal's first extent is left to the variations. The last two families are filter banks.
Convolution convolution_of_family(int number, Dice& dice) {
  switch (number % 7) {
    case 0:
      return {.signal = {1}, .filter = {dice.between(100, 4000)}};
    case 1:
      return {.signal = {1}, .filter = {power_between(dice, 13, 17) + dice.between(-9, 9)}};
    case 2:
      return {.signal = {1, dice.between(1000, 2000)}, .filter = {dice.between(3, 70), dice.between(3, 70)}};
    case 3:
      return {.signal = {1, dice.between(1000, 2000)}, .filter = {dice.between(100, 300), dice.between(100, 300)}};
    case 4:
      return {.signal = {1, 150, 131}, .filter = {dice.between(2, 12), dice.between(2, 12), dice.between(2, 12)}};
    case 5:
      return {.signal = {1, 1, 200000}, .filter = {dice.between(2, 6), 30 + dice.extent(1 << 15)}, .axes = {-1}};
    default:
      return {.signal = {1, 1, 500, 610}, .filter = {3, dice.between(3, 40), dice.between(3, 40)}, .axes = {-2, -1}};
  }
}

Variation draw_convolution(int number, Dice& dice) {
  Convolution convolution = convolution_of_family(number, dice);
  convolution.precision = random_precision(dice);
  convolution.domain = dice.pick({Domain::real, Domain::complex});
  const Index points = count_of(convolution.signal) * (convolution.axes.empty() ? 1 : convolution.filter[0]);
  return [convolution, points](Dice& dice) mutable {
    convolution.signal[0] = streaming_count(dice, convolution.precision, points);
    randomise_mode(dice, convolution);
    return expect_matches_cpu(convolution, dice);
  };
}

TEST_F(Streaming, Transforms) { run_variations(scaled(56), kVariations, draw_transform); }

TEST_F(Streaming, Convolutions) { run_variations(scaled(14), kVariations, draw_convolution); }

}  // namespace
}  // namespace texfft::test
