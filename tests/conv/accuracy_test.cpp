#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/many_cases.hpp>

// Convolutions of seeded data against direct sums. Every check also watches the signal and the memory around the
// output.

namespace texfft::test {
namespace {

TEXFFT_DEVICE_SUITE(ConvAccuracy);

/// The shapes in several modes, which cost a GPU no further compilation.
void expect_in_random_modes(Convolution convolution, int modes, const Options& options) {
  Dice dice(count_of(convolution.filter));
  for (int i = 0; i < modes && !testing::Test::HasFailure(); ++i) {
    randomise_mode(dice, convolution);
    expect_matches_reference(convolution, options, 0, i % 4);
  }
}

void expect_random_convolutions(std::uint64_t seed, int count, Index most_points, Index most_taps,
                                const Options& options) {
  Dice dice(seed);
  std::vector<Convolution> drawn;
  while (std::ssize(drawn) < count) {
    const Convolution convolution = random_convolution(dice, most_points, most_taps);
    // A few sums that happen to cancel have no relative accuracy in any arithmetic, so those signals are left out.
    if (count_of(convolution.signal) >= 16 && count_of(output_shape(convolution)) >= 16) drawn.push_back(convolution);
  }
  check_each(options.device, count, [&](Index i) { expect_matches_reference(drawn[i], options, 0, i % 4); });
}

void expect_in_every_mode(Index taps, const Options& options) {
  for (const Boundary boundary :
       {Boundary::zero, Boundary::nearest, Boundary::reflect, Boundary::mirror, Boundary::wrap}) {
    for (const Mode mode : {Mode::full, Mode::same, Mode::valid, Mode::circular}) {
      Convolution convolution = {.signal = {2, 700}, .filter = {taps}, .mode = mode, .boundary = boundary};
      expect_matches_reference(convolution, options);
      for (Index anchor = 0; anchor < taps && (mode == Mode::same || mode == Mode::circular); ++anchor) {
        convolution.anchor = {anchor};
        expect_matches_reference(convolution, options);
      }
    }
  }
}

TEST_P(ConvAccuracy, EveryModeBoundaryAndAnchor) { expect_in_every_mode(10, options()); }

TEST_P(ConvAccuracy, EveryModeOfADirectSum) { expect_in_every_mode(by_device(6, 3, 6), options()); }

TEST_P(ConvAccuracy, DirectSumsOfEveryLayout) {
  const int modes = by_device(40, 8, 20);
  expect_in_random_modes({.signal = {2, 37, 41}, .filter = {3, 3}}, modes, options());
  expect_in_random_modes({.signal = {19, 21, 3}, .filter = {2, 4, 3}, .domain = Domain::complex, .axes = {0, 1}}, modes,
                         options());
  expect_in_random_modes({.signal = {9, 10, 11}, .filter = {2, 2, 2}, .precision = Precision::f64}, modes, options());
  expect_in_random_modes({.signal = {101, 2}, .filter = {3, 9, 1}, .axes = {1}}, modes, options());
  expect_in_random_modes({.signal = {30, 2}, .filter = {9}}, by_device(40, 2, 6), options());
  expect_in_random_modes({.signal = {9, 1}, .filter = {1, 2100}}, by_device(40, 2, 6), options());
}

TEST_P(ConvAccuracy, FiltersAsLargeAsTheSignal) {
  const int modes = by_device(30, 6, 12);
  expect_in_random_modes({.signal = {3, 64}, .filter = {2, 1, 64}, .domain = Domain::complex, .axes = {2}}, modes,
                         options());
  expect_in_random_modes({.signal = {16, 32}, .filter = {31, 63}}, modes, options());
}

TEST_P(ConvAccuracy, CircularWithLargeFilters) {
  for (Convolution convolution : std::vector<Convolution>{
           {.signal = {2, 24, 3, 20}, .filter = {2, 53, 3, 17}, .axes = {3, 1}, .anchor = {5, 40}},
           {.signal = {3, 45}, .filter = {44}, .domain = Domain::complex, .operation = Operation::correlate},
           {.signal = {37}, .filter = {100}, .precision = Precision::f64, .anchor = {99}}}) {
    convolution.mode = Mode::circular;
    expect_matches_reference(convolution, options());
  }
}

TEST_P(ConvAccuracy, SignalsOfEveryType) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const Domain domain : {Domain::real, Domain::complex}) {
      expect_in_random_modes({.signal = {3, 9001}, .filter = {65}, .precision = precision, .domain = domain}, 3,
                             options());
    }
  }
}

TEST_P(ConvAccuracy, ImagesOfEveryType) {
  expect_in_random_modes({.signal = {150, 201}, .filter = {7, 6}}, 6, options());
  expect_in_random_modes(
      {.signal = {2, 90, 130}, .filter = {5, 16}, .precision = Precision::f64, .domain = Domain::complex}, 2,
      options());
  if (on_gpu() && emulated()) return;
  expect_in_random_modes({.signal = {300, 170}, .filter = {31, 31}, .domain = Domain::complex}, 2, options());
  expect_in_random_modes({.signal = {300, 400}, .filter = {63, 63}, .precision = Precision::f64}, 2, options());
}

TEST_P(ConvAccuracy, Volumes) { expect_in_random_modes({.signal = {20, 35, 41}, .filter = {3, 4, 5}}, 3, options()); }

TEST_P(ConvAccuracy, LongFilters) {
  for (const Index taps : by_device(Shape{1025, 4097, 65537}, Shape{20001}, Shape{1025, 4097, 20001, 65537})) {
    expect_in_random_modes({.signal = {3 * taps + 1000}, .filter = {taps}}, 2, options());
  }
}

TEST_P(ConvAccuracy, LargeImageFilters) {
  const Index taps = by_device(255, 130, 255);
  expect_in_random_modes({.signal = {taps + 70, 2 * taps}, .filter = {taps, taps}}, by_device(2, 1, 3), options());
}

TEST_P(ConvAccuracy, FiltersLargerThanTheSignal) {
  expect_in_random_modes({.signal = {4, 21}, .filter = {200}}, 20, options());
  expect_in_random_modes({.signal = {3, 5, 4}, .filter = {17, 22}}, 10, options());
}

TEST_P(ConvAccuracy, BanksAndBroadcasting) {
  expect_in_random_modes({.signal = {3000}, .filter = {5, 65}, .axes = {-1}}, 2, options());
  expect_in_random_modes({.signal = {5, 3000}, .filter = {5, 65}, .axes = {-1}}, 2, options());
  expect_in_random_modes({.signal = {2, 1, 3, 1000}, .filter = {4, 3, 65}, .axes = {-1}}, 2, options());
  expect_in_random_modes({.signal = {70, 80}, .filter = {3, 7, 6}, .axes = {1, 2}}, 2, options());
}

TEST_P(ConvAccuracy, ChannelsLast) {
  expect_in_random_modes({.signal = {70, 80, 3}, .filter = {7, 6, 1}, .axes = {1, 0}}, 3, options());
  expect_in_random_modes({.signal = {3000, 2}, .filter = {65, 2}, .axes = {0}}, 3, options());
}

TEST_P(ConvAccuracy, OverSixtyFiveThousandRows) {
  for (const Index taps : {2, 10})
    expect_matches_reference({.signal = {by_device<Index>(70000, 700, 70000), 5}, .filter = {taps}}, options());
}

TEST_P(ConvAccuracy, RandomSmallConvolutions) {
  expect_random_convolutions(1, by_device(500, 5, 140), 512, 64, options());
}

TEST_P(ConvAccuracy, RandomLargeConvolutions) {
  expect_random_convolutions(2, by_device(30, 2, 60), 32768, 512, options());
}

}  // namespace
}  // namespace texfft::test
