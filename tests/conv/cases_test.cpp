#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>

// Kinds of fault that convolutions are known for, with SciPy's values.

namespace texfft::test {
namespace {

TEXFFT_DEVICE_SUITE(ConvCases);

/// In double, so that small values beside large ones count. Shapes left out are one-dimensional.
Values convolve(Convolution convolution, const Values& signal, const Values& filter, const Options& options) {
  if (convolution.signal.empty()) convolution.signal = {std::ssize(signal)};
  if (convolution.filter.empty()) convolution.filter = {std::ssize(filter)};
  convolution.precision = Precision::f64;
  return convolved(make_convolver(convolution, filter, options), signal);
}

void expect_values(const Values& actual, const Values& expected) {
  EXPECT_LE(relative_error(actual, expected), 2e-15) << testing::PrintToString(actual);
}

Values ramp() { return {1, 2, 3, 4, 5}; }

TEST_P(ConvCases, EvenFilterInSame) {
  expect_values(convolve({.mode = Mode::same}, ramp(), {1, 10}, options()), {1, 12, 23, 34, 45});
  expect_values(convolve({.mode = Mode::same, .anchor = {1}}, ramp(), {1, 10}, options()), {12, 23, 34, 45, 50});
}

TEST_P(ConvCases, FilterLongerThanTheSignal) {
  const Values filter = {1, 10, 100, 1000, 10000};
  // The error follows the filter's largest tap, which these two outputs do not reach.
  EXPECT_LE(relative_error(convolve({.mode = Mode::same}, {1, 2}, filter, options()), {120, 1200}), 2e-14);
  expect_values(convolve({.mode = Mode::valid}, {1, 2}, filter, options()), {12, 120, 1200, 12000});
  expect_values(convolve({.mode = Mode::circular}, {1, 2}, filter, options()), {12121, 21212});
}

TEST_P(ConvCases, BorderFoldedMoreThanOnce) {
  const Values signal = {1, 10, 100};
  const Values filter = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  expect_values(convolve({.mode = Mode::same, .boundary = Boundary::nearest}, signal, filter, options()),
                {675, 1080, 1584});
  expect_values(convolve({.mode = Mode::same, .boundary = Boundary::reflect}, signal, filter, options()),
                {2331, 1764, 1098});
}

TEST_P(ConvCases, LinearJustPastAPowerOfTwo) {
  expect_values(convolve({}, ramp(), {1, 1, 1, 1, 1}, options()), {1, 3, 6, 10, 15, 14, 12, 9, 5});
}

TEST_P(ConvCases, CorrelationConjugatesAndDoesNotFlip) {
  const Convolution correlation = {.domain = Domain::complex, .operation = Operation::correlate};
  expect_values(convolve(correlation, {{1, 1}, 2}, {{0, 1}, 1, 3}, options()), {{3, 3}, {7, 1}, {3, -1}, {0, -2}});
}

TEST_P(ConvCases, BroadcastingInSame) {
  const Convolution bank = {.signal = {1, 3}, .filter = {2, 2}, .axes = {1}, .mode = Mode::same};
  EXPECT_EQ(output_shape(bank), Shape({2, 3}));
  expect_values(convolve(bank, {1, 2, 3}, {1, 1, 1, -1}, options()), {1, 3, 5, 1, 1, 1});
}

/// Too long for a direct sum.
Values ten_taps() { return {1, 1, 0, 0, 0, 0, 0, 0, 0, 2}; }

TEST_P(ConvCases, NanStaysInItsRow) {
  const Values output = convolve({.signal = {2, 3}}, {1, NAN, 3, 1, 2, 3}, ten_taps(), options());
  EXPECT_TRUE(std::isnan(output[1].real()));
  expect_values({output.begin() + 12, output.end()}, {1, 3, 5, 3, 0, 0, 0, 0, 0, 2, 4, 6});
}

TEST_P(ConvCases, LoudRowLeavesAQuietOneAlone) {
  const Values output = convolve({.signal = {2, 3}}, {1e30, 2e30, 3e30, 1, 2, 3}, ten_taps(), options());
  expect_values({output.begin() + 12, output.end()}, {1, 3, 5, 3, 0, 0, 0, 0, 0, 2, 4, 6});
}

TEST_P(ConvCases, ShortFilterKeepsASpikeOrANanToItsOwnPixels) {
  const Convolution blur = {.signal = {40, 50}, .filter = {3, 3}, .mode = Mode::same, .boundary = Boundary::nearest};
  const Convolver convolver = make_convolver(blur, Values(9, 0.125), options());
  for (const float spike : {-3.4e38F, NAN}) {
    Values image(2000, 8);
    image[16 * 50 + 20] = spike;
    const Values output = convolved(convolver, image);
    for (Index i = 0; i < 2000; ++i)
      EXPECT_EQ(output[i] != Exact{9}, std::abs(i / 50 - 16) <= 1 && std::abs(i % 50 - 20) <= 1) << i;
  }
}

TEST_P(ConvCases, TapsThatNoOutputMeetsDoNotCount) {
  Values filter(41, NAN);
  std::fill_n(filter.begin() + 14, 13, 1);
  const Values output = convolve({.mode = Mode::same}, {1, 2, 3, 4, 5, 6, 7}, filter, options());
  expect_values(output, Values(7, 28));
}

TEST_P(ConvCases, SumsOfBytesDoNotWrap) {
  expect_values(convolve({}, {200, 100, 250}, {2, 3}, options()), {400, 800, 800, 750});
}

TEST_P(ConvCases, EmptyBatchDoesNothing) {
  const Convolution none = {.signal = {0, 8}, .filter = {3}};
  EXPECT_EQ(output_shape(none), Shape({0, 10}));
  EXPECT_TRUE(convolve(none, {}, {1, 2, 3}, options()).empty());
}

}  // namespace
}  // namespace texfft::test
