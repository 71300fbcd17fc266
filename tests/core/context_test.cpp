// Plans in programs that make, reset and destroy CUDA contexts.

#include <optional>
#include <thread>

#include <texfft/conv/convolver.hpp>
#include <texfft/core/driver.hpp>
#include <texfft/tests/support/contexts.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using ProgramsContexts = GpuTest;
using detail::check;

/// The runtime resets only a GPU that is current, and texfft leaves a thread without one as it found it.
void reset_gpu() {
  check(cudaSetDevice(0), "choosing the GPU");
  check(cudaDeviceReset(), "resetting");
  ASSERT_FALSE(detail::has_primary_context(0));
}

/// Between them they use a twiddle table, a table of roots and a chirp.
std::vector<Plan> plans_with_tables() {
  std::vector<Plan> plans;
  for (const Index length : {4096, 60, 37}) plans.emplace_back(Problem{.shape = {length}}, Options{Device::gpu(0)});
  return plans;
}

void expect_right(const std::vector<Plan>& plans) {
  for (const Plan& plan : plans) expect_matches_reference(plan);
}

TEST_F(ProgramsContexts, AfterAResetNewPlansAreRightAndOldOnesRefuse) {
  const std::vector<Plan> old = plans_with_tables();
  const float taps[3] = {};
  const Convolver convolver({.signal = {8}, .filter = {3}}, taps, options());
  reset_gpu();
  expect_right(plans_with_tables());
  const Buffer memory(device(), 1 << 16);
  void* input = memory.data();
  void* output = memory.data() + (1 << 15);
  EXPECT_TRUE(refuses<DeviceError>([&] { old[0].forward(input, output); }, "destroyed or reset"));
  EXPECT_TRUE(refuses<DeviceError>([&] { convolver.execute(input, output); }, "destroyed or reset"));
}

TEST_F(ProgramsContexts, PlansOfAnEndedContextFreeNothing) {
  reset_gpu();  // so that the new allocations repeat the plans' addresses
  std::vector<Plan> old = plans_with_tables();
  reset_gpu();
  std::vector<detail::DeviceBuffer> arrays(64);
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i] = detail::allocate(0, std::size_t{1} << (i % 16));
  old.clear();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  for (const detail::DeviceBuffer& array : arrays) EXPECT_EQ(detail::memory_of(array.get()), 0);
}

TEST_F(ProgramsContexts, ItsOwnContextNeedsNoPrimaryOne) {
  reset_gpu();
  std::thread([] {
    const OwnContext context;
    expect_right(plans_with_tables());
  }).join();
  EXPECT_FALSE(detail::has_primary_context(0));
}

TEST_F(ProgramsContexts, EachHasItsOwnTablesAndKernels) {
  const OwnContext first;
  const std::vector<Plan> plans = plans_with_tables();
  std::vector<Plan> outlive;
  {
    const OwnContext second;
    outlive = plans_with_tables();
    expect_right(outlive);
  }
  outlive.clear();
  expect_right(plans);
}

TEST_F(ProgramsContexts, APlanRunsInItsOwnFromAnyThread) {
  const OwnContext context;
  const Problem problem = {.shape = {60}};
  const Plan plan(problem, options());
  const Values values = random_input(problem);
  const Array input = input_array(problem, device());
  const Array output = output_array(problem, device());
  input.write(values);
  std::thread([&] { plan.forward(input.data(), output.data()); }).join();
  EXPECT_TRUE(output.read() == transformed(plan, Direction::forward, values));
}

TEST_F(ProgramsContexts, ClustersOf16RunInAGreenContext) {
  if (detail::limits_of(0).cluster_blocks < 16) GTEST_SKIP() << "this GPU has no clusters of 16";
  const auto make = [](const Options& chosen) { return Plan({.shape = {1 << 12}, .batch = 2}, chosen); };
  const Road road = {"f32 complex rows 12 | 0 | 6*6 p4 t64 r1", "cluster of 16"};
  const Plan outside = road.take(options(), make);
  std::optional<Plan> inside;
  {
    const GreenContext green;
    expect_matches_reference(outside);
    inside = Road{road.entry, ""}.take(options(), make);
    EXPECT_EQ(inside->describe().find(road.words), std::string::npos);
    EXPECT_NE(inside->describe().find("'" + road.entry + "' was not used"), std::string::npos);
    expect_matches_reference(*inside);
  }
  expect_matches_reference(*inside);
}

TEST_F(ProgramsContexts, AnArrayMayBeAllocatedInsideACapture) {
  const Problem problem = {.shape = {60}};
  const Plan plan(problem, options());
  const Values values = random_input(problem);
  const Array input = input_array(problem, device());
  const Array output = output_array(problem, device());
  input.write(values);
  const detail::OwnedStream stream = detail::make_stream(0);
  const auto graph = captured(stream.get(), [&] {
    void* spectrum = nullptr;
    check(cudaMallocAsync(&spectrum, 60 * sizeof(std::complex<float>), stream.get()), "allocating");
    plan.forward(input.data(), spectrum, stream.get());
    plan.inverse(spectrum, output.data(), stream.get());
    check(cudaFreeAsync(spectrum, stream.get()), "freeing");
  });
  check(cudaGraphLaunch(graph.get(), stream.get()), "replaying");
  EXPECT_LE(relative_error(output.read(), values), error_bound(problem));
}

/// Each thread goes on making plans, whose kernels no cache holds.
[[noreturn]] void exit_among_planners(int milliseconds) {
  setenv("TEXFFT_CACHE_DIR", "", 1);
  for (const Index first : {30, 1000}) {
    std::thread([first] {
      for (Index length = first;; length += 2) Plan({.shape = {length}});
    }).detach();
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  std::exit(0);
}

TEST(ExitDeathTest, AProgramMayExitWhileOtherThreadsPlan) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const bool hardware = gpu_count() > 0 && !emulated();
  for (const int milliseconds : hardware ? std::vector{20, 700, 1500, 2500} : std::vector{20}) {
    EXPECT_EXIT(exit_among_planners(milliseconds), testing::ExitedWithCode(0), "");
  }
}

}  // namespace
}  // namespace texfft::test
