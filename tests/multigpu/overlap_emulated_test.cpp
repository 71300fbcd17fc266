// What may run at once and what must wait, from the emulator's record of the order that CUDA promises.

#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/multigpu/solver.hpp>

namespace texfft::test {
namespace {

using emulator::History;
using emulator::ScopedMachine;
using Work = emulator::Operation::Kind;

constexpr int kGpus = 2;
constexpr std::size_t kChunks = 4;
const GpuList kList = {{0, 1}};
const Problem kSlabs = {.shape = {16, 16}};
const Problem kLong = {.shape = {4096}};

emulator::Machine two_gpus(unsigned seed = 1) { return {.gpus = std::vector(kGpus, emulator::h100()), .seed = seed}; }

/// One GPU's kernels, and its copies to the other.
struct Timeline {
  Timeline(const History& history, int gpu)
      : kernels(history.find(Work::kernel, gpu)), sends(history.find(Work::copy, gpu)) {
    std::erase_if(sends, [&](std::size_t copy) { return history[copy].target == gpu; });
  }

  std::vector<std::size_t> kernels;
  std::vector<std::size_t> sends;
};

/// Of a transposed spectrum: whether each chunk leaves after its own kernel, and lands before any GPU's last.
bool in_order(const History& history) {
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    const Timeline own(history, gpu);
    for (std::size_t chunk = 0; chunk < kChunks; ++chunk) {
      if (!history.precedes(own.kernels.at(chunk), own.sends.at(chunk))) return false;
    }
    for (const std::size_t copy : history.find(Work::copy, gpu)) {
      if (!history.precedes(copy, Timeline(history, history[copy].target).kernels.back())) return false;
    }
  }
  return true;
}

TEST(Overlap, AChunkTravelsWhileTheLaterOnesAreTransformed) {
  const ScopedMachine machine(two_gpus());
  const MultiPlan plan(kSlabs, kList, {}, Spectrum::natural, kChunks);
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const History history;
  plan.forward(input, output);
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    // The chunks of rows, and then those of columns.
    const auto [kernels, sends] = Timeline(history, gpu);
    ASSERT_EQ(kernels.size(), 2 * kChunks);
    ASSERT_EQ(sends.size(), 2 * kChunks);
    for (std::size_t send = 0; send < sends.size(); ++send) {
      for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
        const bool later_in_the_stage = kernel > send && kernel / kChunks == send / kChunks;
        EXPECT_EQ(history.may_overlap(sends[send], kernels[kernel]), later_in_the_stage) << send << ", " << kernel;
      }
    }
  }
}

TEST(Overlap, ALongTransformStartsOnAChunkWhileTheLaterOnesArrive) {
  const ScopedMachine machine(two_gpus());
  const MultiPlan plan(kLong, kList, {}, Spectrum::transposed, kChunks);
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const History history;
  plan.forward(input, output);
  // Each chunk has a transform and a transposition. The first sends bring the columns, and the others take them on.
  const auto [kernels, sends] = Timeline(history, 0);
  const std::vector<std::size_t> arrivals = Timeline(history, 1).sends;
  ASSERT_EQ(kernels.size(), 2 * kChunks + 1);
  for (std::size_t chunk = 0; chunk + 1 < kChunks; ++chunk) {
    EXPECT_TRUE(history.precedes(arrivals[chunk], kernels[2 * chunk]));
    EXPECT_TRUE(history.may_overlap(arrivals[chunk + 1], kernels[2 * chunk]));
    EXPECT_TRUE(history.may_overlap(sends[kChunks + chunk], kernels[2 * chunk + 2]));
  }
}

TEST(Overlap, EveryPlantedMissingWaitBreaksTheOrder) {
  const ScopedMachine machine(two_gpus());
  const MultiPlan plan(kSlabs, kList, {}, Spectrum::transposed, kChunks);
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const auto in_order_without = [&](int wait) {
    cudaDeviceSynchronize();
    const History history;
    emulator::drop_stream_wait(wait);
    plan.forward(input, output);
    return in_order(history);
  };
  const long before = emulator::counts().stream_waits;
  EXPECT_TRUE(in_order_without(0));
  const long waits = emulator::counts().stream_waits - before;
  EXPECT_EQ(waits, kGpus * (kChunks + 2));
  for (int wait = 1; wait <= waits; ++wait) EXPECT_FALSE(in_order_without(wait)) << "wait " << wait;
}

std::vector<Solver> solvers() {
  const std::vector<float> taps = {0.5F, -0.25F, 0.125F, 1, 0.75F};
  const Problem batch = {.shape = {64}, .batch = 37};
  std::vector<Solver> all;
  all.emplace_back(MultiPlan(batch, kList), input_for(batch));
  all.emplace_back(MultiPlan(kSlabs, kList, {}, Spectrum::transposed, 2), input_for(kSlabs));
  all.emplace_back(MultiPlan(kLong, kList), input_for(kLong));
  all.emplace_back(
      MultiConvolver({.signal = {3000}, .filter = {5}, .mode = Mode::circular}, taps.data(), {{0, 1}, {}, 8192}),
      random_values(3000, {Precision::f32, Domain::real}));
  return all;
}

TEST(Overlap, CallsOnStreamsNeitherWaitNorAllocate) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const ScopedMachine machine(two_gpus(seed));
    for (const Solver& solver : solvers()) {
      const Values expected = solver.blocking();
      emulator::Counts before;
      emulator::Counts after;
      EXPECT_TRUE(solver.on_streams([&] { before = emulator::counts(); }, [&] { after = emulator::counts(); }) ==
                  expected);
      EXPECT_GT(after.launches, before.launches);
      EXPECT_EQ(after.synchronisations, before.synchronisations);
      EXPECT_EQ(after.allocations, before.allocations);
    }
  }
}

TEST(Overlap, AMissingWaitForTheCallersStreamSpoilsTheResult) {
  const ScopedMachine machine(two_gpus());
  const Solver solver(MultiPlan(kSlabs, kList), input_for(kSlabs));
  const Values expected = solver.blocking();
  int caught = 0;
  for (int trial = 0; trial < 8; ++trial) {
    caught += solver.on_streams([] { emulator::drop_stream_wait(1); }) == expected ? 0 : 1;
  }
  EXPECT_GT(caught, 0);
}

TEST(Overlap, ABlockingCallWaitsForOneThatDidNot) {
  const ScopedMachine machine(two_gpus());
  const MultiPlan plan(kLong, kList);
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const ShardStreams streams(input);
  const History history;
  plan.forward(input, output, streams.all);
  const Timeline first(history, 1);
  plan.forward(input, output);
  EXPECT_TRUE(history.precedes(first.kernels.back(), Timeline(history, 0).sends.at(first.sends.size())));
}

TEST(Overlap, AStreamThatIsBeingCapturedIsRefused) {
  const ScopedMachine machine;
  const MultiPlan plan(kSlabs, {{0, 0}});
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const ShardStreams streams(input);
  cudaStreamBeginCapture(streams.all[1], cudaStreamCaptureModeRelaxed);
  EXPECT_TRUE(refuses<Unsupported>([&] { plan.forward(input, output, streams.all); }, "stream 1 is being captured"));
}

}  // namespace
}  // namespace texfft::test
