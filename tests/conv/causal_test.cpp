#include <texfft/core/text.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/causal.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::test {
namespace {

using detail::CausalArray;
using detail::CausalProblem;
using enum CausalArray;
using GpuCausal = GpuTest;
using HardwareCausal = HardwareTest;

CausalProblem with(CausalProblem problem, std::initializer_list<CausalArray> arrays,
                   ElementFormat format = ElementFormat::native) {
  for (const CausalArray array : arrays) problem.format(array) = format;
  return problem;
}

CausalProblem forward(const CausalProblem& problem) { return with(problem, {signal, filter, output}); }
CausalProblem backward(const CausalProblem& problem) {
  return with(problem, {signal, filter, output_gradient, signal_gradient, filter_gradient});
}

/// The plan's description must hold `words`.
void expect_right(const CausalProblem& problem, const std::string& words = "", const std::string& tuning = "",
                  const std::string& twiddles = "texture1d") {
  const TemporaryFile file("causal.txt", tuning);
  const detail::Executable plan(graph_of(problem),
                                {.device = Device::gpu(0), .twiddles = twiddles, .tuning = file.path()});
  EXPECT_NE(plan.describe().find(words), std::string::npos) << plan.describe();
  expect_causal(problem, plan);
}

TEST_F(GpuCausal, ConvolvesGatedSegmentsOfAnyFormat) {
  const CausalProblem problem = forward({.batch = 2, .channels = 3, .length = 1100, .taps = 9});
  expect_right(
      with(with(problem, {signal, pre_gate, output}, ElementFormat::bf16), {post_gate, skip}, ElementFormat::f16));
}

TEST_F(GpuCausal, GivesEveryGradientFromSlicesOfSegments) {
  const CausalProblem problem = backward({.batch = 7, .channels = 3, .length = 1100, .taps = 9});
  expect_right(with(with(problem, {signal, pre_gate, signal_gradient, skip_gradient}, ElementFormat::bf16),
                    {post_gate, skip, pre_gate_gradient}),
               "launch 2");
}

TEST_F(GpuCausal, GivesBothGradientsOfWholeRowsInOneLaunch) {
  expect_right(backward({.channels = 35, .length = 13, .taps = 13}), "workspace: 0 bytes");
}

TEST_F(GpuCausal, TakesLongSegmentsByColumnsAndRowsInChunks) {
  const CausalProblem problem =
      backward({.batch = 3, .channels = 5, .length = 250, .taps = 250, .workspace_limit = 50000});
  expect_right(problem, "2 channels at a time", "f32 causal gradient 8 | 0 | 4 p4 t32 r1; 4 p4 t32 r1");
}

TEST_F(HardwareCausal, MatchesDirectSumsAtRandom) {
  Dice dice(1);
  for (int i = 0; i < 24; ++i) expect_right(random_causal(dice, 1500));
}

TEST_F(HardwareCausal, TakesTwoPassesOfColumns) {
  const CausalProblem problem = {.batch = 2, .channels = 2, .length = 700, .taps = 300};
  const std::string method = " 9 | 0 | 2 p4 t32 r1; 3 p4 t32 r1; 4 p4 t32 r1";
  expect_right(forward(problem), "launch 7", "f32 causal turns" + method + "\nf32 causal tile 300 | 0 | 9");
  expect_right(backward(problem), "launch 11", "f32 causal gradient" + method + "\nf32 causal tile 300 | 0 | 9");
}

TEST_F(HardwareCausal, LeavesSharedMemoryToATwiddleSource) {
  expect_right(backward({.batch = 2, .length = 5000, .taps = 600}), "twiddles: shared", "", "shared");
}

TEST(CpuCausal, MatchesDirectSumsAtRandom) {
  Dice dice(3);
  for (int i = 0; i < 60; ++i) {
    const CausalProblem problem = random_causal(dice, 600);
    expect_causal(problem, {graph_of(problem), {.device = Device::cpu()}});
  }
}

TEST(CpuCausal, EveryGpuHasAScheduleWithinTheWorkspaceLimit) {
  Dice dice(2);
  for (const detail::Limits& gpu : every_gpu()) {
    for (int i = 0; i < 200; ++i) {
      CausalProblem problem = random_causal(dice, Index{1} << 26);
      problem.channels = dice.extent(1000);
      const detail::CausalSchedule plan = plan_causal(problem, {gpu, problem.precision});
      EXPECT_TRUE(plan.segments.channels == 1 ||
                  plan.schedule.region_start(detail::Slot::count) <= problem.workspace_limit);
      EXPECT_GE(plan.segments.per_row * plan.segments.step, problem.length);
    }
  }
}

TEST(CpuCausal, BadProblemsAreNamed) {
  const auto planning = [](const CausalProblem& problem) {
    return [=] { plan(graph_of(problem), detail::Target{h100()}); };
  };
  EXPECT_TRUE(refuses(planning(forward({.length = 4, .taps = 5})), "shape (1, 1, 4) and 5 taps"));
  EXPECT_TRUE(refuses(planning(forward(backward({}))), "either its output"));
  EXPECT_TRUE(
      refuses<Unsupported>(planning(forward({.length = Index{1} << 30, .taps = Index{1} << 30})), "over 2^28 points"));
}

}  // namespace
}  // namespace texfft::test
