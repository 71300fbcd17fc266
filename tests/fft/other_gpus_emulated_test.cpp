#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

void expect_runs_as(const emulator::Model& gpu, const Problem& problem, const std::string& words,
                    const std::string& tuning = "") {
  const emulator::ScopedMachine machine({.gpus = {gpu}});
  const Plan plan(problem, {.device = Device::gpu(0), .tuning = tuning});
  EXPECT_NE(plan.describe().find(words), std::string::npos) << plan;
  expect_matches_reference(plan);
}

TEST(OtherGpus, ALengthPastTheirSharedMemoryTakesTwoPasses) {
  expect_runs_as(emulator::t4(), {.shape = {16384}, .batch = 13, .placement = Placement::in_place}, "128 x 128 points");
}

/// So small an L2 and so little shared memory that small problems take the roads of large ones.
emulator::Model toy() {
  emulator::Model gpu = emulator::h100();
  gpu.shared_bytes_per_block = 12 << 10;
  gpu.l2_bytes = 96 << 10;
  return gpu;
}

TEST(OtherGpus, ColumnsBeyondTheLastWholeStripRunOnTheirOwn) {
  expect_runs_as(toy(), {.shape = {1024, 263}, .axes = {0}, .input_strides = {0, 300, -1}}, "launch 2");
  expect_runs_as(toy(), {.shape = {1024, 512}, .kind = Kind::real_to_complex}, "launch 3");
}

TEST(OtherGpus, AClusterWithoutRoomGivesWayToAnotherMethod) {
  emulator::Model cramped = emulator::h100();
  cramped.largest_cluster = 4;
  const TemporaryFile tuning("cluster", "f32 complex rows 15 | 0 | 8*7 p16 t256 r4");
  expect_runs_as(cramped, {.shape = {32768}, .batch = 3}, "was not used: a cluster would need more", tuning.path());
}

}  // namespace
}  // namespace texfft::test
