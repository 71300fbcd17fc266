// Plans that are made and released while a stream is being captured into a graph.

#include <chrono>
#include <future>
#include <thread>

#include <texfft/core/module.hpp>
#include <texfft/core/text.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/recipes.hpp>

namespace texfft::test {
namespace {

using Captures = GpuTest;
using detail::check;

/// Runs `action` in the middle of a capture, in each mode and on the capturing thread or another.
/// `prepare` runs before each capture.
void expect_capture_survives(const std::function<void()>& prepare, const std::function<void()>& action) {
  const detail::DeviceBuffer word = detail::allocate(0, sizeof(int));
  const detail::OwnedStream stream = detail::make_stream(0);
  for (const cudaStreamCaptureMode mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed}) {
    for (const std::launch thread : {std::launch::deferred, std::launch::async}) {
      SCOPED_TRACE(detail::concat("mode ", int{mode}, thread == std::launch::async ? ", another thread" : ""));
      prepare();
      check(cudaStreamBeginCapture(stream.get(), mode), "starting a capture");
      check(cudaMemsetAsync(word.get(), 0, sizeof(int), stream.get()), "capturing some work");
      EXPECT_NO_THROW(std::async(thread, action).get());
      cudaGraph_t graph = nullptr;
      EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess);
      if (graph != nullptr) cudaGraphDestroy(graph);
      EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    }
  }
}

TEST_F(Captures, SurviveTheReleaseOfAPlan) {
  for (const Recipe& recipe : recipes()) {
    SCOPED_TRACE(recipe.name);
    Runner plan;
    expect_capture_survives([&] { plan = recipe.make(device()); }, [&] { plan = nullptr; });
  }
}

TEST_F(Captures, SurviveTheUnloadingOfKernels) {
  expect_capture_survives([] { recipes().back().make(device()); }, detail::unload_idle_modules);
}

TEST_F(Captures, SurviveTheReleaseOfAPipeline) {
  std::optional<MultiPlan> plan;
  std::vector<std::complex<float>> input(5 * 64);
  std::vector<std::complex<float>> output(input.size());
  const auto make_and_run = [&] {
    plan.emplace(Problem{.shape = {64}, .batch = 5}, GpuList{.gpus = {0}});
    plan->forward(input.data(), output.data());
  };
  expect_capture_survives(make_and_run, [&] { plan.reset(); });
}

TEST_F(Captures, SurviveTheMakingOfAPlan) {
  for (const Recipe& recipe : recipes()) {
    SCOPED_TRACE(recipe.name);
    Runner plan;
    const auto release = [&] {
      plan = nullptr;
      detail::unload_idle_modules();
    };
    expect_capture_survives(release, [&] { plan = recipe.make(device()); });
  }
}

TEST_F(Captures, ADrainWaitsForEveryOtherStream) {
  const detail::DeviceBuffer word = detail::allocate(0, sizeof(int));
  const detail::OwnedStream busy = detail::make_stream(0);
  std::optional<detail::Drain> drain;
  const auto start_slow_work = [&] {
    drain.emplace(0);
    const auto sleep = [](void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
    check(cudaLaunchHostFunc(busy.get(), sleep, nullptr), "holding a stream back");
    check(cudaMemsetAsync(word.get(), 0, sizeof(int), busy.get()), "enqueuing some work");
  };
  expect_capture_survives(start_slow_work, [&] {
    drain.reset();
    const detail::RelaxedCapture relaxed;
    EXPECT_EQ(cudaStreamQuery(busy.get()), cudaSuccess);
  });
}

TEST_F(Captures, WorkUnderWayOutlivesItsPlanAndKernels) {
  const Buffer input = recipe_buffer(device(), 1);
  const detail::OwnedStream stream = detail::make_stream(0);
  for (const Recipe& recipe : recipes()) {
    SCOPED_TRACE(recipe.name);
    const Buffer expected = recipe_buffer(device(), 2);
    const Buffer output = recipe_buffer(device(), 2);
    Runner plan = recipe.make(device());
    plan(input, expected, nullptr);
    plan(input, output, stream.get());
    plan = nullptr;
    detail::unload_idle_modules();
    EXPECT_TRUE(bytes_of(output) == bytes_of(expected));
  }
}

}  // namespace
}  // namespace texfft::test
