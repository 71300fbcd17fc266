#include <cmath>

#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/ports.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using enum Trigonometric;

constexpr std::array kAll = {dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4};

void expect_right(Problem problem, const std::vector<Trigonometric>& kinds, const Options& options,
                  const Road& road = {}) {
  problem.kind = Kind::real_to_real;
  problem.trigonometric = kinds;
  expect_right_through_ports(road.take(options, [&](const Options& tuned) { return Plan(problem, tuned); }), 1);
}

TEST(CpuTrigonometric, TheReferenceGivesSciPysValues) {
  const Values x = {1, 2, 4};
  EXPECT_LE(relative_error(reference_trigonometric(x, dct1, Norm::backward), {9, -3, 1}), 1e-18);
  EXPECT_LE(relative_error(reference_trigonometric(x, dct2, Norm::backward), {14, -std::sqrt(27.0L), 1}), 1e-18);
  EXPECT_LE(relative_error(reference_trigonometric(x, dst3, Norm::backward),
                           {5 + std::sqrt(12.0L), -2, 5 - std::sqrt(12.0L)}),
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
    expect_right_through_ports(Plan(random_trigonometric(dice, 2048), options()), 1);
  });
}

/// Eleven lines fill a vector's lanes and part of a second. Cutting or padding gives a line of an odd extent.
TEST(CpuTrigonometric, RowsAndColumnsInLanes) {
  const Options cpu = {.device = Device::cpu()};
  for (const Trigonometric kind : kAll) {
    for (const Index length : {2, 21, 74, 131}) {
      const auto precision = length == 21 ? Precision::f64 : Precision::f32;
      expect_right({.shape = {length}, .batch = 11, .precision = precision, .norm = Norm::ortho}, {kind}, cpu);
      expect_right({.shape = {length, 11}, .precision = precision, .axes = {0}}, {kind}, cpu);
      expect_right({.shape = {33, 11}, .precision = precision, .axes = {0}, .lengths = {length}}, {kind}, cpu);
    }
  }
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
