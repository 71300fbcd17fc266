#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

void expect_runs_as(const emulator::Model& gpu, const Problem& problem, const std::string& words) {
  const emulator::ScopedMachine machine({.gpus = {gpu}});
  const Plan plan(problem, {.device = Device::gpu(0)});
  EXPECT_NE(plan.describe().find(words), std::string::npos) << plan;
  expect_matches_reference(plan);
}

TEST(OtherGpus, ALengthPastTheirSharedMemoryTakesTwoPasses) {
  expect_runs_as(emulator::t4(), {.shape = {16384}, .batch = 13, .placement = Placement::in_place}, "through a ring");
}

/// So small an L2 and so little shared memory that small problems take the roads of large ones.
emulator::Model toy() {
  emulator::Model gpu = emulator::h100();
  gpu.shared_bytes_per_block = 12 << 10;
  gpu.l2_bytes = 96 << 10;
  return gpu;
}

TEST(OtherGpus, ColumnsBeyondTheLastWholeStripRunOnTheirOwn) {
  expect_runs_as(toy(), {.shape = {128, 259}, .axes = {0}, .input_strides = {0, 300, -1}}, "launch 2");
  expect_runs_as(toy(), {.shape = {256, 512}, .kind = Kind::real_to_complex}, "launch 3");
}

TEST(OtherGpus, ALongRealTransformEndsInAPassOfItsOwn) {
  expect_runs_as(toy(), {.shape = {4096}, .batch = 3, .kind = Kind::real_to_complex}, "launch 2: one block, 16 points");
}

TEST(OtherGpus, AClusterWithoutRoomGivesWayToATrailingPass) {
  emulator::Model cramped = emulator::h100();
  cramped.largest_cluster = 4;
  cramped.l2_bytes = 1 << 20;
  expect_runs_as(cramped, {.shape = {32768}, .batch = 3}, "trailing pass");
}

}  // namespace
}  // namespace texfft::test
