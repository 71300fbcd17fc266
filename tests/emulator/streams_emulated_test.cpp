// Streams, events and graphs keep the order that CUDA promises, and no more.

#include <texfft/tests/emulator/fixture.hpp>

namespace texfft::emulator {
namespace {

using detail::check;

constexpr unsigned kSeeds = 32;

struct TwoStreams {
  detail::OwnedStream first = detail::make_stream(0);
  detail::OwnedStream second = detail::make_stream(0);
  detail::Event event = detail::make_event(0);
  detail::DeviceBuffer byte = detail::allocate(0, 1);

  void write(int value, cudaStream_t stream) const { check(cudaMemsetAsync(byte.get(), value, 1, stream), "filling"); }
  int read(cudaStream_t stream) const { return to_host<char>(byte.get(), 1, stream)[0]; }
};

TEST(EmulatedStreams, OnlyAnEventOrdersTwoStreams) {
  const auto sees_write = [](bool wait) {
    const TwoStreams gpu;
    gpu.write(7, gpu.first.get());
    check(cudaEventRecord(gpu.event.get(), gpu.first.get()), "recording");
    if (wait) check(cudaStreamWaitEvent(gpu.second.get(), gpu.event.get()), "waiting");
    return gpu.read(gpu.second.get()) == 7;
  };
  EXPECT_EQ(count_over_seeds(kSeeds, [&] { return sees_write(true); }), kSeeds);
  EXPECT_LT(count_over_seeds(kSeeds, [&] { return sees_write(false); }), kSeeds / 4);
}

TEST(EmulatedStreams, AProducerThatDoesNotWaitOverwritesItsBuffer) {
  const auto delivers_all = [](bool wait) {
    const TwoStreams gpu;
    const auto consumed = detail::make_event(0);
    const auto out = detail::allocate(0, 4);
    for (int i = 0; i < 4; ++i) {
      if (wait) check(cudaStreamWaitEvent(gpu.first.get(), consumed.get()), "waiting");
      gpu.write(i, gpu.first.get());
      check(cudaEventRecord(gpu.event.get(), gpu.first.get()), "recording");
      check(cudaStreamWaitEvent(gpu.second.get(), gpu.event.get()), "waiting");
      char* place = static_cast<char*>(out.get()) + i;
      check(cudaMemcpyAsync(place, gpu.byte.get(), 1, cudaMemcpyDefault, gpu.second.get()), "copying");
      check(cudaEventRecord(consumed.get(), gpu.second.get()), "recording");
    }
    return to_host<char>(out.get(), 4, gpu.second.get()) == std::vector<char>{0, 1, 2, 3};
  };
  EXPECT_EQ(count_over_seeds(kSeeds, [&] { return delivers_all(true); }), kSeeds);
  EXPECT_LT(count_over_seeds(kSeeds, [&] { return delivers_all(false); }), kSeeds / 2);
}

TEST(EmulatedStreams, TheLegacyStreamWaitsForBlockingStreamsAlone) {
  const auto sees_write = [](unsigned flags) {
    const TwoStreams gpu;
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, flags), "creating");
    gpu.write(7, stream);
    check(cudaStreamDestroy(stream), "destroying");
    return gpu.read(nullptr) == 7;
  };
  EXPECT_EQ(count_over_seeds(kSeeds, [&] { return sees_write(cudaStreamDefault); }), kSeeds);
  EXPECT_LT(count_over_seeds(kSeeds, [&] { return sees_write(cudaStreamNonBlocking); }), kSeeds / 4);
}

TEST(EmulatedStreams, PinnedMemoryIsReadLateAndPageableAtOnce) {
  const TwoStreams gpu;
  char value = 0;
  const auto upload_then_change = [&] {
    value = 1;
    check(cudaMemcpyAsync(gpu.byte.get(), &value, 1, cudaMemcpyHostToDevice, gpu.first.get()), "uploading");
    value = 2;
    return gpu.read(gpu.first.get());
  };
  EXPECT_EQ(upload_then_change(), 1);
  check(cudaHostRegister(&value, 1, cudaHostRegisterDefault), "pinning");
  EXPECT_EQ(upload_then_change(), 2);
  check(cudaHostUnregister(&value), "unpinning");
}

TEST(EmulatedStreams, EventsTimeOnlyWhatHasHappened) {
  const auto start = detail::make_event(0, cudaEventDefault);
  const auto end = detail::make_event(0, cudaEventDefault);
  bool called = false;
  check(cudaEventRecord(start.get()), "recording");
  check(cudaLaunchHostFunc(nullptr, [](void* flag) { *static_cast<bool*>(flag) = true; }, &called), "calling");
  check(cudaEventRecord(end.get()), "recording");
  float milliseconds = -1;
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), cudaErrorNotReady);
  EXPECT_FALSE(called);
  while (cudaEventQuery(end.get()) == cudaErrorNotReady) continue;
  EXPECT_TRUE(called);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), cudaSuccess);
  EXPECT_GE(milliseconds, 0);
}

TEST(EmulatedStreams, CapturedWorkRunsAtEachReplayOnly) {
  const TwoStreams gpu;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(gpu.first.get(), cudaStreamCaptureModeGlobal), "capturing");
  gpu.write(7, gpu.first.get());
  check(cudaStreamEndCapture(gpu.first.get(), &graph), "capturing");
  check(cudaGraphInstantiate(&executable, graph), "instantiating");
  check(cudaGraphDestroy(graph), "destroying");
  EXPECT_NE(gpu.read(gpu.first.get()), 7);
  for (int replay = 0; replay < 2; ++replay) {
    gpu.write(0, gpu.second.get());
    check(cudaGraphLaunch(executable, gpu.second.get()), "replaying");
    EXPECT_EQ(gpu.read(gpu.second.get()), 7);
  }
  check(cudaGraphExecDestroy(executable), "destroying");
}

TEST(EmulatedStreams, AllocatingOrWaitingSpoilsACapture) {
  const auto stream = detail::make_stream(0);
  for (const bool allocates : {true, false}) {
    check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), "capturing");
    EXPECT_TRUE(fails_with("during capture", [&] {
      void* address = nullptr;
      if (allocates) check(cudaMalloc(&address, 1), "allocating");
      check(cudaStreamSynchronize(stream.get()), "waiting");
    }));
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaErrorStreamCaptureInvalidated);
  }
}

TEST(EmulatedStreams, WaitingForTheGpuSpoilsEvenARelaxedCapture) {
  const auto stream = detail::make_stream(0);
  const detail::RelaxedCapture relaxed;
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed), "capturing");
  EXPECT_TRUE(fails_with("during capture", [] { check(cudaDeviceSynchronize(), "waiting"); }));
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaErrorStreamCaptureInvalidated);
}

}  // namespace
}  // namespace texfft::emulator
