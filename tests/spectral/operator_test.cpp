#include <texfft/spectral/operator.hpp>

#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/operators.hpp>

namespace texfft::test {
namespace {

constexpr auto kReal = Kind::real_to_complex;

TEXFFT_DEVICE_SUITE(Operators);

TEST_P(Operators, TheMiddlePassesAreOne) {
  for (const Problem& problem : {Problem{.shape = {60}, .batch = 5, .placement = Placement::in_place},
                                 Problem{.shape = {100}, .batch = 3, .kind = kReal, .lengths = {128}}}) {
    const std::string description = expect_operator(problem, Domain::complex, options());
    EXPECT_EQ(description.find("launch 2"), std::string::npos) << description;
  }
  expect_operator({.shape = {512}, .batch = 9}, Domain::real, options(),
                  {"f32 operator complex rows 9 | 0 | 4>5>4 p8 t32 r1 lag16", "through a ring"});
}

TEST_F(GpuTest, AnOperatorsPlanesShareOneLaunch) {
  const std::string complex = "f32 operator complex rows 5 + complex columns 4 + complex rows 5 | 0 | ";
  const Problem planes = {.shape = {16, 32}, .batch = 9};
  expect_operator(planes, Domain::real, options(), {complex + "5*4*5 p8 t128 r1", "one block"}, true);
  expect_operator(planes, Domain::complex, options(), {complex + "5*4*5 p4 t32 r1", "cluster of 4"});
  expect_operator(planes, Domain::real, options(), {complex + "5>4>5 p8 t32 r1 lag8", "trailing"});
  const std::string real = "f32 operator r2c rows 3 + complex columns 3 + c2r rows 3 | 0 | ";
  const Problem reals = {.shape = {8, 16}, .batch = 7, .kind = kReal};
  expect_operator(reals, Domain::complex, options(), {real + "8/24*4.2/27*8/24 t64 r1", "one block"});
  expect_operator(reals, Domain::real, options(), {real + "3>3>3 p4 t32 r1 lag1", "trailing"});
}

TEST_P(Operators, AnyAxesLengthsAndFormats) {
  expect_operator({.shape = {12, 2, 10}, .precision = Precision::f64, .kind = kReal, .axes = {0, 2}}, Domain::real,
                  options());
  expect_operator({.shape = {37}, .batch = 2, .output_format = ElementFormat::f16, .real_input = true}, Domain::complex,
                  options());
  if (emulated()) return;
  for (const Shape& shape :
       {Shape{1}, Shape{2}, Shape{45}, Shape{4099}, Shape{48000}, Shape{1 << 17}, Shape{1, 6}, Shape{300, 37},
        Shape{64, 64}, Shape{60, 100}, Shape{256, 128}, Shape{4096, 6}, Shape{24, 32, 30}}) {
    expect_operator({.shape = shape, .batch = 2}, Domain::real, options());
    expect_operator({.shape = shape, .batch = 2, .kind = kReal}, Domain::complex, options());
  }
}

TEST_P(Operators, SeededProblems) {
  check_each(device(), by_device(100, 2, 30), [](Index seed) {
    Dice dice(seed);
    const Problem problem = random_operator_problem(dice, 4096);
    expect_operator(problem, dice.pick({Domain::real, Domain::complex}), options());
  });
}

TEST_F(GpuTest, AHookRunsOnceForEachBin) {
  // Both tiles have threads and lines to spare.
  expect_operator({.shape = {30}, .batch = 6}, Domain::real, options(),
                  {"f32 operator complex rows n30 | 0 | 5.6/4 t32 r1", "5.6/4"}, true);
  expect_operator({.shape = {60}, .batch = 6, .kind = kReal}, Domain::real, options(),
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
