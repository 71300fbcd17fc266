// The GPU runs out of memory at each allocation of a plan or a convolver in turn. While it has memory, no call fails.

#include <thread>

#include <texfft/core/text.hpp>
#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/recipes.hpp>

namespace texfft::test {
namespace {

void expect_clean_failures(const Recipe& recipe) {
  const emulator::ScopedMachine machine;
  const Device gpu = Device::gpu(0);
  const Buffer input = recipe_buffer(gpu, 1);
  const auto result = [&](const Runner& run) {
    const Buffer output = recipe_buffer(gpu, 2);
    run(input, output, nullptr);
    return bytes_of(output);
  };
  const long live = emulator::live_objects();
  const long before = emulator::counts().allocations;
  recipe.make(gpu);
  const long allocations = emulator::counts().allocations - before;
  ASSERT_GT(allocations, 0);
  const std::vector<std::byte> expected = result(recipe.make(gpu));

  for (int n = 1; n <= allocations; ++n) {
    SCOPED_TRACE(detail::concat("allocation ", n, " of ", allocations));
    emulator::fail_allocation(n);
    EXPECT_TRUE(refuses<OutOfMemory>([&] { recipe.make(gpu); }, "bytes needed"));
    EXPECT_EQ(emulator::live_objects(), live);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
  EXPECT_TRUE(result(recipe.make(gpu)) == expected);
}

TEST(DeviceMemory, RunningOutAnywhereInAPlanLeaksNothing) {
  for (const Recipe& recipe : recipes()) {
    SCOPED_TRACE(recipe.name);
    expect_clean_failures(recipe);
  }
}

/// compute-sanitizer reports each call that does.
TEST(DeviceMemory, NoCallOfCudasFailsInAThreadWithoutAContext) {
  const emulator::ScopedMachine machine;
  const Device gpu = Device::gpu(0);
  const Buffer input = recipe_buffer(gpu, 1), output = recipe_buffer(gpu, 2);
  for (const Recipe& recipe : recipes()) std::jthread([&] { recipe.make(gpu)(input, output, nullptr); }).join();
  EXPECT_EQ(emulator::counts().failed_calls, 0);
}

}  // namespace
}  // namespace texfft::test
