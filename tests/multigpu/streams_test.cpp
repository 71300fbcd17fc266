// Calls that do not block, with a solver's own work between them. As in sharing_test.cpp, each case runs on GPU 0
// listed three times and on two different GPUs.

#include <texfft/tests/multigpu/solver.hpp>

namespace texfft::test {
namespace {

class OnStreams : public testing::TestWithParam<std::vector<int>> {
 protected:
  void SetUp() override {
    if (gpu_count() <= std::ranges::max(GetParam())) GTEST_SKIP() << "there are only " << gpu_count() << " GPUs";
  }
};

INSTANTIATE_TEST_SUITE_P(, OnStreams, testing::Values(std::vector{0, 0, 0}, std::vector{1, 0}),
                         [](const auto& list) { return list.index == 0 ? "one_gpu" : "two_gpus"; });

TEST_P(OnStreams, TransformsGiveWhatBlockingCallsDo) {
  std::vector<Problem> problems = {{.shape = {64}, .batch = 37}, {.shape = {16, 16}}, {.shape = {4096}}};
  if (!emulated()) problems.insert(problems.end(), {{.shape = {128, 128, 64}}, {.shape = {1 << 20}}});
  for (const Problem& problem : problems) {
    for (const Spectrum spectrum : {Spectrum::natural, Spectrum::transposed}) {
      const Solver solver(MultiPlan(problem, {GetParam()}, {}, spectrum, 2), input_for(problem));
      const Values result = solver.on_streams();
      EXPECT_TRUE(result == solver.blocking()) << text_of(problem);
      EXPECT_LE(relative_error(result, input_for(problem)), 4 * error_bound(problem));
    }
  }
}

TEST_P(OnStreams, ConvolutionsGiveWhatBlockingCallsDo) {
  const std::vector<float> taps = {0.5F, -0.25F, 0.125F, 1, 0.75F};
  const GpuList gpus = {GetParam(), {}, std::size_t{8192} * std::ranges::count(GetParam(), 0)};
  for (const Shape& shape : {Shape{23, 40}, Shape{3000}}) {
    const MultiConvolver convolver({.signal = shape, .filter = {5}, .mode = Mode::circular}, taps.data(), gpus);
    const Solver solver(convolver, random_values(count_of(shape), {Precision::f32, Domain::real}));
    EXPECT_TRUE(solver.on_streams() == solver.blocking()) << convolver.describe();
  }
}

TEST_P(OnStreams, BadArgumentsAreNamed) {
  const Problem problem = {.shape = {16, 16}};
  const MultiPlan plan(problem, {GetParam()});
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const ShardStreams streams(input);
  EXPECT_TRUE(refuses([&] { plan.forward(input, output, {nullptr}); }, "there are 1 streams for"));

  GpuList uneven = {GetParam(), std::vector<double>(GetParam().size(), 1)};
  uneven.weights[0] = 5;
  EXPECT_TRUE(refuses([&] { plan.forward(MultiPlan(problem, uneven).make_input(), output, streams.all); },
                      "the same GPUs and weights"));
  if (GetParam()[0] == GetParam()[1]) return;
  EXPECT_TRUE(refuses([&] { plan.forward(input, output, {streams.all[1], streams.all[0]}); },
                      "stream 0 belongs to GPU 0, but its share is on GPU 1"));
}

}  // namespace
}  // namespace texfft::test
