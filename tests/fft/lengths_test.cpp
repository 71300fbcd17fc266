#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <texfft/core/factors.hpp>
#include <texfft/fft/cpu/tables.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>

// Every short length, and long ones of each radix.

namespace texfft::test {
namespace {

constexpr Index kLongest = 4096;
/// More than a vector's lanes, so that the CPU engine has a whole group of lines and a part of one.
constexpr Index kManyLines = 9;

bool has_radices(Index length) { return detail::is_smooth(length, detail::kLargestPrime); }

double bound_for(Index length, Precision precision) {
  if (has_radices(length)) return precision == Precision::f32 ? 3e-7 : 7e-16;
  return precision == Precision::f32 ? 1e-6 : 2e-15;
}

Problem line_problem(Kind kind, Index length, Index batch, Precision precision) {
  const Index extent = kind == Kind::complex_to_real ? length / 2 + 1 : length;
  return {.shape = {extent}, .batch = batch, .precision = precision, .kind = kind, .lengths = {length}};
}

Direction direction_of(Kind kind) { return kind == Kind::complex_to_real ? Direction::inverse : Direction::forward; }

using Scalars = std::vector<long double>;

Scalars scalars_of(const Values& values, Domain domain) {
  Scalars scalars;
  for (const Exact& value : values) {
    scalars.push_back(value.real());
    if (domain == Domain::complex) scalars.push_back(value.imag());
  }
  return scalars;
}

/// One line's input and output.
struct Example {
  Kind kind;
  Scalars input;
  Scalars output;
};

/// All kinds from one reference transform, which takes longer than all that is checked against it.
std::vector<Example> examples_of(Index length) {
  const Values points = random_values(length, {Precision::f32, Domain::complex}, length);
  const Values spectrum = reference_dft(points);
  Values half;
  for (Index k = 0; k <= length / 2; ++k) half.push_back((spectrum[k] + conj(spectrum[(length - k) % length])) / 2.0L);
  const Scalars reals = scalars_of(points, Domain::real);
  return {{Kind::complex, scalars_of(points, Domain::complex), scalars_of(spectrum, Domain::complex)},
          {Kind::real_to_complex, reals, scalars_of(half, Domain::complex)},
          {Kind::complex_to_real, scalars_of(half, Domain::complex), reals}};
}

/// Each line of the batch is twice the line before, so that no two can be mistaken.
template <class Real>
void expect_example(const Example& example, Index length, Index batch) {
  const Precision precision = sizeof(Real) == 4 ? Precision::f32 : Precision::f64;
  const Plan plan(line_problem(example.kind, length, batch, precision), {.device = Device::cpu()});
  std::vector<Real> input;
  for (Index line = 0; line < batch; ++line) {
    for (const long double value : example.input) input.push_back(static_cast<Real>(value * (1 << line)));
  }
  std::vector<Real> output(batch * example.output.size() + 1, NAN);
  const auto call = direction_of(example.kind) == Direction::forward ? &Plan::forward : &Plan::inverse;
  (plan.*call)(static_cast<const void*>(input.data()), static_cast<void*>(output.data()), nullptr, {});

  const Real* actual = output.data();
  for (Index line = 0; line < batch; ++line) {
    long double error = 0;
    long double size = 0;
    for (const long double value : example.output) {
      const long double miss = *actual++ / (1 << line) - value;
      error += miss * miss;
      size += value * value;
    }
    ASSERT_LE(std::sqrt(error / size), bound_for(length, precision)) << "line " << line << " of " << plan;
  }
  EXPECT_TRUE(std::isnan(*actual)) << "memory after the output was written by " << plan;
}

void expect_length_on_cpu(Index length, const Shape& batches) {
  for (const Example& example : examples_of(length)) {
    for (const Index batch : batches) {
      expect_example<float>(example, length, batch);
      expect_example<double>(example, length, batch);
    }
  }
}

/// A line alone goes in passes, and many lines in tiles. The parameter is a share of the lengths, for CTest's shards.
using CpuEveryLength = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(, CpuEveryLength, testing::Range(0, 4));

TEST_P(CpuEveryLength, MatchesTheReference) {
  check_in_turn(kLongest / 4, [&](Index i) {
    const Index length = 4 * i + GetParam() + 1;
    expect_length_on_cpu(length, has_radices(length) || length < 512 || i % 8 == 0 ? Shape{1, kManyLines} : Shape{1});
  });
}

TEST(CpuLengths, LongOnesInTwoPasses) {
  for (const Index length : {29791, 44100, 48000, 59049, 78125, 117649}) expect_length_on_cpu(length, {1, 3});
}

TEST(CpuLengths, AnOddOneInThreePasses) { expect_length_on_cpu(1071875, {1}); }

TEST(CpuLengths, LargePrimesInPasses) {
  for (const Index length : {37 * 37 * 37, 101 * 257, 9 * 2069, 16 * 4099}) expect_length_on_cpu(length, {1});
}

TEST(CpuLengths, BluesteinIsForPrimesThatLeaveLanesEmpty) {
  const auto text = [](Kind kind, Index length, Index batch) {
    return Plan(line_problem(kind, length, batch, Precision::f32), {.device = Device::cpu()}).describe();
  };
  EXPECT_EQ(text(Kind::complex, 1009, kManyLines).find("Bluestein"), std::string::npos);
  EXPECT_EQ(text(Kind::complex, 1009 * 16, 1).find("Bluestein"), std::string::npos);
  EXPECT_NE(text(Kind::complex, 1151, 1).find("chirp; passes of 48 x 48"), std::string::npos);
  EXPECT_NE(text(Kind::real_to_complex, 683, 1).find("chirp; passes of 32 x 32"), std::string::npos);
}

TEST(CpuLengths, RootsAreAsGoodAsExactlyRounded) {
  for (const Index order : {1L, 4L, 1000L, 4099L, (1L << 33) + 1}) {
    for (Index exponent = 0; exponent < 2 * order; exponent += 1 + order / 1499) {
      const Complex<double> root = detail::cpu::root_of<double>(exponent, order);
      const long double angle = -2 * std::numbers::pi_v<long double> * (exponent % order) / order;
      ASSERT_LE(std::abs(root.re - std::cos(angle)), 0x1p-54 + 0x1p-59) << exponent << " / " << order;
      ASSERT_LE(std::abs(root.im - std::sin(angle)), 0x1p-54 + 0x1p-59) << exponent << " / " << order;
    }
  }
}

TEST(CpuLengths, ColumnsOfEveryRadix) {
  for (const Index length : {3 * 5 * 7 * 11, 2 * 13 * 17, 19 * 23, 4 * 29 * 31, 2 * 37, 3 * 131, 257}) {
    for (const Kind kind : {Kind::complex, Kind::real_to_complex, Kind::complex_to_real}) {
      Problem problem = line_problem(kind, length, 1, Precision::f32);
      problem.shape.push_back(kManyLines);
      problem.axes = {0};
      expect_matches_reference(problem, {.device = Device::cpu()}, bound_for(length, Precision::f32));
    }
  }
}

TEST(CpuLengths, ANanInAnOddRealLineLeavesTheOthersAlone) {
  for (const Kind kind : {Kind::real_to_complex, Kind::complex_to_real}) {
    for (const Index length : {15, 37, 257, 1001, 6561, 16411}) {
      const Plan plan(line_problem(kind, length, kManyLines, Precision::f32), {.device = Device::cpu()});
      Values input = random_values(kManyLines * plan.problem().shape[0], detail::input_type(plan.problem()));
      const Values clean = transformed(plan, direction_of(kind), input);
      input[1] = NAN;
      const Array from = input_array(plan.problem(), Device::cpu());
      const Array to = output_array(plan.problem(), Device::cpu());
      from.write(input);
      kind == Kind::real_to_complex ? plan.forward(from.data(), to.data()) : plan.inverse(from.data(), to.data());
      const Values spoiled = to.read();
      const Index first_line = std::ssize(clean) / kManyLines;
      EXPECT_TRUE(std::isnan(spoiled[0].real()));
      EXPECT_TRUE(std::equal(clean.begin() + first_line, clean.end(), spoiled.begin() + first_line)) << plan;
    }
  }
}

/// Against the CPU engine in double, which the tests above hold to the reference.
void expect_gpu_matches_cpu(Kind kind, Index length, Precision precision) {
  Problem problem = line_problem(kind, length, 3 + 2 * (kLongest / length), precision);
  SCOPED_TRACE(text_of(problem));
  const Values input = random_values(problem.batch * problem.shape[0], detail::input_type(problem), length);
  const Plan plan(problem, {.device = Device::gpu(0)});
  problem.precision = Precision::f64;
  const Plan on_cpu(problem, {.device = Device::cpu(), .threads = 1});
  const Direction direction = direction_of(kind);
  EXPECT_LE(relative_error(transformed(plan, direction, input), transformed(on_cpu, direction, input)),
            bound_for(length, precision))
      << plan;
}

using GpuEveryLength = HardwareTest;

/// Each length has a kernel of its own, so beyond 256 only every eighth is compiled.
TEST_F(GpuEveryLength, ComplexInSingle) {
  const std::vector<int> order = Dice(2).permutation(kLongest);
  check_in_parallel(kLongest, [&](Index i) {
    if (i < 256 || order[i] % 8 == 0) expect_gpu_matches_cpu(Kind::complex, i + 1, Precision::f32);
  });
}

TEST_F(GpuEveryLength, AnEighthOfThemRealOrInDouble) {
  const std::vector<int> order = Dice(1).permutation(kLongest);
  check_in_parallel(kLongest / 8, [&](Index i) {
    constexpr std::array kKinds = {Kind::real_to_complex, Kind::complex_to_real, Kind::complex};
    const Kind kind = kKinds.at(i % 3);
    const bool wide = kind == Kind::complex || i % 4 == 0;
    expect_gpu_matches_cpu(kind, order[i] + 1, wide ? Precision::f64 : Precision::f32);
  });
}

}  // namespace
}  // namespace texfft::test
