#include <texfft/core/integers.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

// Sizes beyond the reference's reach. Impulses have exact spectra, and only samples of the arrays visit the host.

namespace texfft::test {
namespace {

using detail::power_of_two;

TEXFFT_DEVICE_SUITE(Large);

/// One row of a batch of complex rows.
template <class Real>
struct Row {
  using Point = std::complex<Real>;

  const Buffer& buffer;
  Index start;
  Index length;

  void set(Index n, Point value) const { buffer.write((start + n) * sizeof(Point), &value, sizeof(Point)); }

  /// The error against `expected(n)` over runs of points spread from the first to the last.
  template <class Expected>
  [[nodiscard]] double sampled_error(Expected expected) const {
    constexpr Index kRuns = 24;
    std::vector<Point> run(std::min<Index>(length, 64));
    Values actual;
    Values exact;
    for (Index i = 0; i < kRuns; ++i) {
      const Index first = (length - std::ssize(run)) * i / (kRuns - 1);
      buffer.read((start + first) * sizeof(Point), run.data(), run.size() * sizeof(Point));
      actual.insert(actual.end(), run.begin(), run.end());
      for (Index n = first; n < first + std::ssize(run); ++n) exact.push_back(expected(n));
    }
    return relative_error(actual, exact);
  }
};

/// The last row holds an impulse at its last position and one within. The way back sums the whole spectrum into them.
template <class Real>
void expect_exact_phases(Index length, Index batch, Placement placement, const Options& options) {
  const Precision precision = sizeof(Real) == 4 ? Precision::f32 : Precision::f64;
  const Plan plan({.shape = {length}, .batch = batch, .precision = precision, .placement = placement}, options);
  SCOPED_TRACE(plan.describe());
  const std::size_t bytes = length * batch * 2 * sizeof(Real);
  const Buffer first(options.device, bytes);
  const Buffer second(options.device, placement == Placement::in_place ? 16 : bytes);
  const Row<Real> signal = {first, (batch - 1) * length, length};
  const Row<Real> spectrum = {placement == Placement::in_place ? first : second, signal.start, length};
  const Index within = length * 382 / 1000;
  first.fill(std::byte{0});
  signal.set(length - 1, 1);
  signal.set(within, {0, 2});

  plan.forward(signal.buffer.data(), spectrum.buffer.data());
  const auto phases = [&](Index k) {
    return unit_root(k * (length - 1), length) + Exact(0, 2) * unit_root(k * within, length);
  };
  EXPECT_LE(spectrum.sampled_error(phases), error_bound(plan.problem()));

  plan.inverse(spectrum.buffer.data(), signal.buffer.data());
  const auto impulses = [&](Index n) { return n == length - 1 ? Exact(1) : n == within ? Exact(0, 2) : Exact(0); };
  EXPECT_LE(signal.sampled_error(impulses), 2 * error_bound(plan.problem()));
}

template <class Real>
void expect_powers(std::initializer_list<int> all_stages, const Options& options) {
  for (const int stages : all_stages) {
    const Placement placement = stages % 2 == 0 ? Placement::in_place : Placement::out_of_place;
    expect_exact_phases<Real>(power_of_two(stages), 1, placement, options);
  }
}

TEST_P(Large, MillionsOfPoints) {
  if (on_gpu() && emulated()) return expect_powers<float>({20}, options());
  expect_powers<float>({20, 21, 22}, options());
  expect_powers<double>({21, 22}, options());
  expect_exact_phases<float>(1000003, 2, Placement::out_of_place, options());
}

TEST_P(Large, EveryPointOfALongTransform) {
  if (on_gpu() && emulated()) GTEST_SKIP() << "too long for the emulator";
  expect_matches_reference({.shape = {power_of_two(21)}}, options());
  if (!on_gpu()) return;
  expect_matches_reference({.shape = {power_of_two(23)}, .kind = Kind::real_to_complex}, options());
  expect_matches_reference({.shape = {4096, 2048}, .kind = Kind::real_to_complex}, options());
}

class Huge : public HardwareTest {
 protected:
  template <class Check>
  static void memory_allowing(Check check) {
    try {
      check();
    } catch (const OutOfMemory& error) {
      GTEST_SKIP() << error.what();
    }
  }
};

TEST_F(Huge, SingleToTwoToTheTwentySix) { expect_powers<float>({23, 24, 25, 26}, options()); }

TEST_F(Huge, SingleToTwoToTheThirty) {
  memory_allowing([] { expect_powers<float>({27, 28, 29, 30}, options()); });
}

TEST_F(Huge, DoubleToTwoToTheTwentySix) {
  memory_allowing([] { expect_powers<double>({23, 24, 25, 26}, options()); });
}

// These share a case so that shards side by side do not ask for all that memory at once.
TEST_F(Huge, DoubleToTwoToTheThirtyAndOverTwoToTheThirtyOneElements) {
  memory_allowing([] {
    for (const int stages : {9, 18}) {
      expect_exact_phases<float>(power_of_two(stages), power_of_two(31 - stages) + 3, Placement::in_place, options());
    }
    expect_powers<double>({27, 28, 29, 30}, options());
  });
}

TEST_F(Huge, OverTwoToTheThirtyTwoLines) {
  memory_allowing([] { expect_exact_phases<float>(2, power_of_two(32) + 3, Placement::in_place, options()); });
}

}  // namespace
}  // namespace texfft::test
