#include <texfft/conv/streaming.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using ConvolutionHooks = GpuTest;
using LargeConvolutionHooks = HardwareTest;

/// The load weighs each sample by an array. The store adds a scalar times the last index, and counts its calls.
void expect_hooked(Convolution convolution, const Options& options) {
  const Shape shape = output_shape(convolution);
  const ElementType type = type_of(convolution);
  const ElementType real = {type.precision, Domain::real};
  const Values signal = random_values(count_of(convolution.signal), type, 1);
  const Values filter = random_values(count_of(convolution.filter), type, 2);
  const Values weights = random_values(std::ssize(signal), real, 3);
  Values weighted = signal;
  for (std::size_t i = 0; i < signal.size(); ++i) weighted[i] *= weights[i];
  Values expected = reference_convolution(convolution, weighted, filter);
  for (Index i = 0; i < std::ssize(expected); ++i)
    expected[i] *= 1 + 0.25L * static_cast<long double>(i % shape.back());

  convolution.load_hook = {"auto on_load(auto x, auto at) { return x * texfft::array<texfft::Real>(at, 0)[at.flat]; }"};
  convolution.store_hook = {
      detail::concat("auto on_store(auto y, auto at) {\n",
                     "  texfft::detail::fetch_and_increment((unsigned*)texfft::array<unsigned>(at, 1) + at.flat);\n",
                     "  return y * texfft::Real(1 + at.scalar(0) * at.index[", shape.size() - 1, "]);\n}")};
  const Array factors(options.device, real, convolution.signal);
  factors.write(weights);
  std::vector<unsigned> calls(expected.size());
  const Buffer counters(options.device, calls.size() * sizeof(unsigned));
  counters.fill({});
  const Convolver convolver =
      make_convolver(convolution, filter, options).with({{factors.data(), counters.data()}, {0.25}});
  SCOPED_TRACE(text_of(convolution) + "\n" + convolver.describe());
  EXPECT_LE(relative_error(convolved(convolver, signal), expected), error_bound(convolution));
  counters.read(0, calls.data(), counters.size());
  EXPECT_EQ(std::ranges::count(calls, 1), std::ssize(calls));
}

TEST_F(ConvolutionHooks, SeeEachSampleAndStoreEachOutputOnce) {
  expect_hooked({.signal = {2, 700}, .filter = {10}, .mode = Mode::same, .boundary = Boundary::reflect}, options());
  expect_hooked({.signal = {2, 701}, .filter = {4}, .mode = Mode::same, .boundary = Boundary::reflect}, options());
  expect_hooked({.signal = {40, 21}, .filter = {3, 3}, .domain = Domain::complex}, options());
  expect_hooked({.signal = {3, 64}, .filter = {64}, .mode = Mode::circular}, options());
  expect_hooked({.signal = {40, 21}, .filter = {3, 4}, .domain = Domain::complex}, options());
}

TEST_F(LargeConvolutionHooks, FollowEverySchedule) {
  expect_hooked({.signal = {60000}, .filter = {9001}, .mode = Mode::valid}, options());
  expect_hooked({.signal = {2, 1, 3001}, .filter = {3, 40}, .precision = Precision::f64, .axes = {-1}}, options());
  expect_hooked({.signal = {500, 6}, .filter = {17, 1}, .axes = {0}, .mode = Mode::circular}, options());
  expect_hooked({.signal = {40, 50, 33}, .filter = {5, 7, 3}}, options());
  expect_hooked({.signal = {200, 180}, .filter = {70, 70}, .mode = Mode::same}, options());
}

TEST(CpuConvolutionHooks, AreRefusedWhereTheyCannotRun) {
  const Convolution hooked = {.signal = {8}, .filter = {1}, .store_hook = {"text"}};
  const float tap = 1;
  const Options cpu = {Device::cpu()};
  EXPECT_TRUE(refuses<Unsupported>([&] { Convolver(hooked, &tap, cpu); }, "on_store"));
  EXPECT_TRUE(refuses<Unsupported>([&] { StreamingConvolver(hooked, &tap, cpu); }, "hooks cannot stream"));
}

}  // namespace
}  // namespace texfft::test
