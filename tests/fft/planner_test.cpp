#include <texfft/fft/planner/planner.hpp>

#include <texfft/core/integers.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>

// The planner is a pure function, so these need no GPU and compile nothing.

namespace texfft::test {
namespace {

using detail::power_of_two;

detail::Schedule schedule_of(const Problem& problem, const detail::Limits& gpu) {
  return plan_transform(detail::decompose(problem), {.limits = gpu, .precision = problem.precision});
}

void expect_fits(const Problem& problem, const detail::Limits& gpu) {
  SCOPED_TRACE(gpu.name + ": " + text_of(problem));
  for (const detail::Launch& launch : schedule_of(problem, gpu).launches) {
    EXPECT_LE(launch.grid.shared_bytes, gpu.shared_bytes_per_block);
    EXPECT_LE(launch.grid.cluster_blocks, gpu.cluster_blocks);
    EXPECT_LE(launch.grid.threads, 1024);
    EXPECT_EQ(launch.grid.blocks % launch.grid.cluster_blocks, 0);
  }
}

TEST(CpuPlanner, EveryPowerOfTwoFitsEveryGpu) {
  for (const detail::Limits& gpu : modelled_gpus()) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      for (int stages = 0; stages <= 30; ++stages) {
        const Index length = power_of_two(stages);
        for (const Index batch : {Index{1}, power_of_two(32 - stages) + 1}) {
          const Problem rows = {.shape = {length}, .batch = batch, .precision = precision};
          expect_fits(rows, gpu);
          expect_fits({rows.shape, batch, precision, Kind::real_to_complex}, gpu);
          expect_fits({.shape = {length / 2 + 1},
                       .batch = batch,
                       .precision = precision,
                       .kind = Kind::complex_to_real,
                       .lengths = {length}},
                      gpu);
          expect_fits({.shape = {length, batch}, .precision = precision, .axes = {0}, .placement = Placement::in_place},
                      gpu);
          expect_fits({.shape = {length / 2 + 1 - (stages == 30 ? 2 : 0)}, .batch = batch, .precision = precision},
                      gpu);
        }
      }
    }
  }
}

TEST(CpuPlanner, RandomProblemsFitEveryGpu) {
  Dice dice(4);
  for (int i = 0; i < 500 && !HasFailure(); ++i) {
    const Problem problem = random_problem(dice, power_of_two(static_cast<int>(dice.between(6, 28))));
    for (const detail::Limits& gpu : modelled_gpus()) expect_fits(problem, gpu);
  }
}

TEST(CpuPlanner, TheKindOfPassFollowsTheGpu) {
  const auto first_kind = [](int stages, const detail::Limits& gpu) {
    const std::string summary =
        schedule_of({.shape = {power_of_two(stages)}, .batch = power_of_two(27 - stages)}, gpu).launches[0].summary;
    return summary.substr(0, summary.find(','));
  };
  EXPECT_EQ(first_kind(14, h100()), "one block");
  EXPECT_EQ(first_kind(14, t4()), "trailing pass");
  EXPECT_EQ(first_kind(16, h100()), "cluster of 16");
  EXPECT_EQ(first_kind(16, a100()), "trailing pass");
  EXPECT_EQ(first_kind(20, h100()), "trailing pass");
  EXPECT_EQ(first_kind(21, a100()), "one block");  // 16 MiB would not stay in its L2
}

TEST(CpuPlanner, ScratchIsARingOrNothingWhileStreaming) {
  const Problem apart = {.shape = {power_of_two(18)}, .batch = 4096};
  Problem in_place = apart;
  in_place.placement = Placement::in_place;
  EXPECT_EQ(schedule_of(apart, h100()).scratch_elements, 0);
  EXPECT_EQ(schedule_of(in_place, h100()).scratch_elements * 8, 16 << 20);  // a lag for each leg
}

TEST(CpuPlanner, AnAxisThatIsSplitWhenAloneStillJoinsItsNeighbour) {
  EXPECT_EQ(schedule_of({.shape = {2048, 512}, .batch = 128}, h100()).launches.size(), 1);
}

TEST(CpuPlanner, ALongTransformIsTwoClustersOverStrips) {
  const auto launches = schedule_of({.shape = {power_of_two(24)}}, h100()).launches;
  EXPECT_EQ(launches.size(), 2);
  for (const detail::Launch& launch : launches) EXPECT_EQ(launch.grid.cluster_blocks, 16) << launch.summary;
}

TEST(CpuPlanner, TheOddWidthOfARealImageStillGivesStrips) {
  const auto launches = schedule_of({.shape = {4096, 4096}, .kind = Kind::real_to_complex}, h100()).launches;
  ASSERT_EQ(launches.size(), 3);
  EXPECT_EQ(launches[1].units, 2048 / 16);
  EXPECT_EQ(launches[2].units, 1);
}

TEST(CpuPlanner, JoinedAxesKeepSeveralThreadsAlongAShortRow) {
  const auto summary = [](const Shape& shape, Kind kind) {
    return schedule_of({.shape = shape, .batch = 65536, .kind = kind}, h100()).describe();
  };
  EXPECT_NE(summary({16, 16}, Kind::complex).find("[4*4 p4 "), std::string::npos);
  EXPECT_NE(summary({64, 64}, Kind::real_to_complex).find("[5>6 p4 "), std::string::npos);
  EXPECT_NE(summary({1024, 16}, Kind::complex).find("launch 2"), std::string::npos);
}

TEST(CpuPlanner, TheBatchDoesNotChangeTheKernel) {
  const auto kernel = [](Index batch) {
    return schedule_of({.shape = {power_of_two(18)}, .batch = batch}, h100()).launches[0].template_arguments;
  };
  EXPECT_EQ(kernel(100), kernel(100001));
}

TEST(CpuPlanner, AMethodReadsBackAsItPrints) {
  for (const detail::TuningEntry& entry : detail::built_in_tuning(90)) {
    EXPECT_EQ(detail::parse_method(to_text(entry.method)), entry.method) << entry.signature;
  }
}

}  // namespace
}  // namespace texfft::test
