#include <limits>

#include <texfft/fft/planner/passes/steps.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/planning.hpp>

namespace texfft::test {
namespace {

using detail::Place;

testing::AssertionResult refused(const Problem& problem, const std::string& words) {
  return refuses([&] { output_shape(problem); }, words);
}

TEST(CpuProblem, OutputShapesAreNumPys) {
  EXPECT_EQ(output_shape({.shape = {4, 6}, .kind = Kind::real_to_complex}), Shape({4, 4}));
  EXPECT_EQ(output_shape({.shape = {4, 6}, .kind = Kind::real_to_complex, .axes = {1, 0}}), Shape({3, 6}));
  EXPECT_EQ(output_shape({.shape = {4, 6}, .kind = Kind::complex_to_real}), Shape({4, 10}));
  EXPECT_EQ(output_shape({.shape = {4, 6, 2}, .axes = {-2, 0}, .lengths = {3, 9}}), Shape({9, 3, 2}));
  EXPECT_EQ(output_shape({.shape = {1 << 30}}), Shape({1 << 30}));
}

TEST(CpuProblem, BadShapesAndAxesAreNamed) {
  EXPECT_TRUE(refused({}, "0 axes"));
  EXPECT_TRUE(refused({.shape = Shape(33, 1)}, "33 axes"));
  EXPECT_TRUE(refused({.shape = {4, -2}}, "negative extent -2"));
  EXPECT_TRUE(refused({.shape = {4}, .batch = -1}, "batch is -1"));
  EXPECT_TRUE(refused({.shape = {4, 4}, .axes = {2}}, "axis 2"));
  EXPECT_TRUE(refused({.shape = {4, 4}, .axes = {-3}}, "axis -3"));
  EXPECT_TRUE(refused({.shape = {4, 4}, .axes = {1, -1}}, "axis 1 is listed twice"));
}

TEST(CpuProblem, BadLengthsAreNamed) {
  EXPECT_TRUE(refused({.shape = {4, 4}, .lengths = {8}}, "1 lengths (8) for 2"));
  EXPECT_TRUE(refused({.shape = {4}, .lengths = {-8}}, "is -8"));
  EXPECT_TRUE(refused({.shape = {1}, .kind = Kind::complex_to_real}, "is 0"));
  EXPECT_TRUE(refused({.shape = {Index{1} << 31}}, "2147483648"));
  EXPECT_TRUE(refused({.shape = {(1 << 29) + 1}}, "536870913"));
}

TEST(CpuProblem, OverflowingSizesAreNamed) {
  constexpr Index most = std::numeric_limits<Index>::max();
  EXPECT_TRUE(refused({.shape = {1 << 30, 1 << 30, 16}}, "over 2^52 elements"));
  EXPECT_TRUE(refused({.shape = {2}, .batch = most}, std::to_string(most)));
  EXPECT_TRUE(refused({.shape = {1, 1}, .lengths = {1 << 30, 1 << 30}}, "output of shape"));
  EXPECT_TRUE(refused({.shape = {2}, .input_strides = {0, -most - 1}}, std::to_string(-most - 1)));
}

TEST(CpuProblem, BadLayoutsAreNamed) {
  constexpr Placement in_place = Placement::in_place;
  EXPECT_TRUE(refused({.shape = {4}, .input_strides = {1}}, "needs 2"));
  EXPECT_TRUE(refused({.shape = {4}, .output_strides = {4, 0}}, "overlaps itself"));
  EXPECT_TRUE(refused({.shape = {4}, .batch = 2, .output_strides = {-3, 1}}, "stride 3 must be at least 4"));
  EXPECT_TRUE(refused({.shape = {4}, .lengths = {8}, .placement = in_place}, "lengths (8)"));
  EXPECT_TRUE(refused({.shape = {4}, .placement = in_place, .input_strides = {8, 2}}, "equal strides"));
}

TEST(CpuSteps, PadOneAxisAtATimeInTheOutput) {
  const detail::Steps steps = decompose({.shape = {3, 5, 20}, .lengths = {8, 1, 16}});
  ASSERT_EQ(steps.steps.size(), 2);
  EXPECT_EQ(steps.steps[0].from.shape, Shape({1, 3, 1, 16}));
  EXPECT_EQ(steps.steps[1].from.place, Place::output);
  EXPECT_EQ(steps.steps[1].from.shape, Shape({1, 3, 1, 16}));
  EXPECT_EQ(steps.steps[1].to.shape, Shape({1, 8, 1, 16}));
  EXPECT_EQ(steps.staging_elements, 0);
}

TEST(CpuSteps, OnlyAnInverseRealTransformOfSeveralAxesIsStaged) {
  EXPECT_EQ(decompose({.shape = {4, 5}, .batch = 3, .kind = Kind::complex_to_real}).staging_elements, 60);
  EXPECT_EQ(decompose({.shape = {4, 257}, .kind = Kind::complex_to_real}).staging_elements, 4 * 272);
  EXPECT_EQ(decompose({.shape = {1, 5}, .kind = Kind::complex_to_real}).staging_elements, 0);
  EXPECT_EQ(decompose({.shape = {1, 1}}).steps.size(), 1);
}

}  // namespace
}  // namespace texfft::test
