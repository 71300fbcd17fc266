// A context takes hundreds of megabytes of its GPU, which may be another job's. Work makes none where it does not run.

#include <thread>

#include <texfft/conv/convolver.hpp>
#include <texfft/conv/streaming.hpp>
#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/multigpu/checks.hpp>

namespace texfft::test {
namespace {

using Numbers = std::vector<std::complex<float>>;

class Contexts : public testing::Test {
  emulator::ScopedMachine machine_{{.gpus = std::vector(3, emulator::h100())}};
};

TEST_F(Contexts, SettingAGpuOrUsingItMakesOne) {
  EXPECT_EQ(Device::automatic().name(), "GPU 0 (Emulated H100)");
  EXPECT_EQ(emulator::contexts(), std::vector<int>{});
  cudaSetDevice(2);
  EXPECT_EQ(emulator::contexts(), std::vector{2});
  std::thread([] { cudaStreamSynchronize(nullptr); }).join();
  EXPECT_EQ(emulator::contexts(), (std::vector{0, 2}));
}

TEST_F(Contexts, APlanMakesOneOnItsGpuAlone) {
  for (const int current : {0, 1}) {
    if (current != 0) cudaSetDevice(current);
    const Problem problem = {.shape = {64}};
    const Values values = input_for(problem);
    const Values actual = transformed(Plan(problem, {.device = Device::gpu(1)}), Direction::forward, values);
    EXPECT_LE(relative_error(actual, reference_transform(problem, Direction::forward, values)), error_bound(problem));
    EXPECT_EQ(detail::current_gpu(), current);
    EXPECT_EQ(emulator::contexts(), std::vector{1});
  }
}

TEST_F(Contexts, SoDoConvolvers) {
  const Convolution convolution = {.signal = {40}, .filter = {5}};
  const std::vector<float> taps(5);
  const Options options = {.device = Device::gpu(1)};
  {
    const Array signal(options.device, type_of(convolution), {40});
    const Array output(options.device, type_of(convolution), {44});
    Convolver(convolution, taps.data(), options).execute(signal.data(), output.data());
    StreamingConvolver stream(convolution, taps.data(), options);
    stream.push(signal.data(), 40, output.data());
    stream.finish(output.data());
  }
  EXPECT_EQ(emulator::contexts(), std::vector{1});
}

TEST_F(Contexts, SharedWorkMakesThemOnItsListAlone) {
  const GpuList list = {.gpus = {2, 1}, .memory_budget = 8192};
  for (const Problem& problem : {Problem{.shape = {64}, .batch = 37}, Problem{.shape = {16, 16}}}) {
    const MultiPlan plan(problem, list);
    const Numbers input(problem.batch * count_of(problem.shape));
    Numbers output(input.size());
    plan.forward(input.data(), output.data());
    plan.make_input().copy_from(input.data());
    emulator::fail_next_launch(1);
    EXPECT_THROW(plan.forward(input.data(), output.data()), DeviceError);
  }
  const std::vector<float> signal(3000);
  std::vector<float> output(3004);
  MultiConvolver({.signal = {3000}, .filter = {5}}, signal.data(), list).execute(signal.data(), output.data());
  EXPECT_EQ(detail::current_gpu(), 0);
  EXPECT_EQ(emulator::contexts(), (std::vector{1, 2}));
}

}  // namespace
}  // namespace texfft::test
