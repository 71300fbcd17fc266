#include <texfft/conv/causal/plan.hpp>
#include <texfft/core/text.hpp>
#include <texfft/tests/conv/stored.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::test {
namespace {

using detail::CausalArray;
using detail::CausalProblem;
using detail::kCausalArrays;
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

/// Every array of a problem on the GPU, with seeded inputs, and the results by direct sums.
class Arrays {
 public:
  explicit Arrays(const CausalProblem& problem) : problem_(problem) {
    for (int i = 0; i < kCausalArrays; ++i) {
      const auto array = static_cast<CausalArray>(i);
      const bool of_filter = array == filter || array == filter_gradient;
      const bool of_skip = array == skip || array == skip_gradient;
      const Index row = of_skip ? 1 : of_filter ? problem.taps : problem.length;
      const Index count = (of_skip || of_filter ? 1 : problem.batch) * problem.channels * row;
      exact_[array].assign(count, array == pre_gate || array == post_gate ? 1 : 0);
      if (!problem.has(array)) continue;
      const ElementType type = {problem.precision, Domain::real, *problem.formats[i]};
      const Stored& stored = stored_.try_emplace(array, Device::gpu(0), type, count).first->second;
      call_[i] = {stored.data(), problem.channels * row, row};
      if (!is_result(array)) exact_[array] = stored.randomise(i + 1);
    }
    for (Index row = 0; row < problem.batch * problem.channels; ++row) add_direct_sums(row);
  }

  /// Runs the plan, checks every result, and returns them end to end.
  [[nodiscard]] Values expect_right(const detail::CausalPlan& plan) const {
    const Buffer workspace(Device::gpu(0), plan.workspace_bytes());
    if (workspace.size() > 0) workspace.fill(std::byte{0xff});
    plan.run(call_, nullptr, workspace.as_workspace());
    Values all;
    for (const auto& [array, stored] : stored_) {
      if (!is_result(array)) continue;
      // The skip term's gradient is one tap of the filter's, whose errors follow all the taps.
      EXPECT_TRUE(stored.holds_rounded(exact_.at(array), exact_.at(array == skip_gradient ? filter_gradient : array)))
          << "array " << static_cast<int>(array) << " of " << plan.describe();
      std::ranges::copy(stored.read(), std::back_inserter(all));
    }
    return all;
  }

 private:
  static bool is_result(CausalArray array) { return array >= output && array != output_gradient; }

  void add_direct_sums(Index row) {
    const Index channel = row % problem_.channels;
    const auto signal_row = [&](CausalArray array) { return &exact_[array][row * problem_.length]; };
    const auto [u, pre, post, dy] =
        std::array{signal_row(signal), signal_row(pre_gate), signal_row(post_gate), signal_row(output_gradient)};
    const auto [y, du, dpre] =
        std::array{signal_row(output), signal_row(signal_gradient), signal_row(pre_gate_gradient)};
    const Exact* k = &exact_[filter][channel * problem_.taps];
    Exact* dk = &exact_[filter_gradient][channel * problem_.taps];
    const long double skipped = exact_[skip][channel].real();
    for (Index t = 0; t < problem_.length; ++t) {
      for (Index j = 0; j <= std::min(t, problem_.taps - 1); ++j) {
        const long double tap = k[j].real() + (j == 0 ? skipped : 0);
        const long double v = pre[t - j].real() * u[t - j].real();
        const long double g = post[t].real() * dy[t].real();
        y[t] += post[t].real() * tap * v;
        du[t - j] += g * tap * pre[t - j].real();
        dpre[t - j] += g * tap * u[t - j].real();
        dk[j] += g * v;
      }
    }
    exact_[skip_gradient][channel] = dk[0];
  }

  CausalProblem problem_;
  std::map<CausalArray, Values> exact_;
  std::map<CausalArray, Stored> stored_;
  detail::CausalCall call_;
};

/// Twice, for the same bits. The plan's description must hold `words`.
void expect_right(const CausalProblem& problem, const std::string& words = "", const std::string& tuning = "",
                  const std::string& twiddles = "texture1d") {
  const TemporaryFile file("causal.txt", tuning);
  const detail::CausalPlan plan(problem, {.device = Device::gpu(0), .twiddles = twiddles, .tuning = file.path()});
  EXPECT_NE(plan.describe().find(words), std::string::npos) << plan.describe();
  const Arrays arrays(problem);
  EXPECT_EQ(arrays.expect_right(plan), arrays.expect_right(plan));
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

/// Every array that may be left out is, half of the time.
CausalProblem random_causal(Dice& dice, Index most_length) {
  CausalProblem problem = {.batch = dice.extent(12), .channels = dice.extent(5), .length = dice.extent(most_length)};
  problem.taps = dice.one_in(2) ? problem.length : dice.extent(problem.length);
  problem.precision = dice.pick({Precision::f32, Precision::f32, Precision::f64});
  const auto add = [&](CausalArray array) {
    problem.format(array) = dice.pick({ElementFormat::native, ElementFormat::native, ElementFormat::bf16});
  };
  const CausalArray result =
      dice.pick({output, output, signal_gradient, filter_gradient, pre_gate_gradient, skip_gradient});
  for (const CausalArray array : {signal, filter, result, result == output ? output : output_gradient}) add(array);
  for (const CausalArray array :
       {pre_gate, post_gate, skip, signal_gradient, filter_gradient, pre_gate_gradient, skip_gradient}) {
    if (dice.one_in(2) && (array < output || result != output)) add(array);
  }
  return problem;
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
  const auto planning = [](const CausalProblem& problem) { return [=] { plan_causal(problem, {h100()}); }; };
  EXPECT_TRUE(refuses(planning(forward({.length = 4, .taps = 5})), "shape (1, 1, 4) and 5 taps"));
  EXPECT_TRUE(refuses(planning(forward(backward({}))), "either its output"));
  EXPECT_TRUE(
      refuses<Unsupported>(planning(forward({.length = Index{1} << 30, .taps = Index{1} << 30})), "over 2^28 points"));
}

}  // namespace
}  // namespace texfft::test
