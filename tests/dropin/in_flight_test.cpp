// One plan of the stand-in on several streams and graphs, and in contexts that end. It runs on a GPU and on the
// emulator, where machine_test.cpp makes the streams interleave.

#include <cufftXt.h>

#include <array>

#include <texfft/core/driver.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/dropin/request.hpp>
#include <texfft/tests/support/contexts.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): the name is cuFFT's
extern "C" cufftResult cufftXtMakePlanGuru64(cufftHandle, int, const texfft::detail::dropin::Dimension*, int,
                                             const texfft::detail::dropin::Dimension*, cudaDataType, cudaDataType,
                                             cudaDataType, size_t*);

namespace texfft::test {
namespace {

using detail::check;
using StandInCalls = GpuTest;

struct Layout {
  std::vector<int> lengths;
  int batch;
  cufftType type;
};

/// A plan with one input, one output and one stream for each of a few lanes.
class Lanes {
 public:
  static constexpr int kLanes = 3;

  explicit Lanes(Layout layout) : bytes_(8 * layout.batch * detail::product_of(layout.lengths)) {
    EXPECT_EQ(cufftPlanMany(&plan_, static_cast<int>(layout.lengths.size()), layout.lengths.data(), nullptr, 1, 0,
                            nullptr, 1, 0, layout.type, layout.batch),
              CUFFT_SUCCESS);
    for (int lane = 0; lane < kLanes; ++lane) {
      std::vector<float> numbers(bytes_ / sizeof(float));
      for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>((i * 7919 + lane) % 1009);
      inputs_[lane] = detail::upload(0, numbers.data(), bytes_);
      outputs_[lane] = detail::allocate(0, bytes_);
      streams_[lane] = detail::make_stream(0);
      clear(lane);
      call(lane);
      expected_[lane] = output(lane);
    }
  }
  ~Lanes() { destroy_plan(); }

  void destroy_plan() { EXPECT_EQ(cufftDestroy(std::exchange(plan_, -1)), CUFFT_SUCCESS); }
  [[nodiscard]] Stream stream(int lane) const { return streams_[lane].get(); }

  [[nodiscard]] bool agrees_with(const Lanes& other) const { return expected_ == other.expected_; }

  void call(int lane) const {
    ASSERT_EQ(cufftSetStream(plan_, stream(lane)), CUFFT_SUCCESS);
    ASSERT_EQ(cufftXtExec(plan_, inputs_[lane].get(), outputs_[lane].get(), CUFFT_INVERSE), CUFFT_SUCCESS);
  }

  /// Calls `start(lane)` for each lane in turn, a few times over, and expects what each gave alone.
  void expect_right_at_once(const std::function<void(int)>& start) const {
    for (int lane = 0; lane < kLanes; ++lane) clear(lane);
    for (int round = 0; round < (emulated() ? 1 : 10); ++round) {
      for (int lane = 0; lane < kLanes; ++lane) start(lane);
    }
    for (int lane = 0; lane < kLanes; ++lane) EXPECT_TRUE(output(lane) == expected_[lane]) << "lane " << lane;
  }

 private:
  void clear(int lane) const {
    check(cudaMemset(outputs_[lane].get(), 0, bytes_), "clearing");
    check(cudaDeviceSynchronize(), "waiting");
  }

  [[nodiscard]] std::string output(int lane) const {
    std::string bytes(bytes_, '\0');
    check(cudaDeviceSynchronize(), "waiting");
    detail::copy_now(0, bytes.data(), outputs_[lane].get(), bytes_);
    return bytes;
  }

  cufftHandle plan_ = -1;
  std::size_t bytes_;
  std::array<detail::DeviceBuffer, kLanes> inputs_;
  std::array<detail::DeviceBuffer, kLanes> outputs_;
  std::array<detail::OwnedStream, kLanes> streams_;
  std::array<std::string, kLanes> expected_;
};

/// Counters, an array between two launches, and a work area too large for the scratch pool.
std::vector<Layout> layouts_with_state() {
  if (emulated()) return {{{256, 256}, 1, CUFFT_C2R}};
  return {{{1024, 1024}, 16, CUFFT_C2C}, {{256, 256}, 64, CUFFT_C2R}, {{1000003}, 16, CUFFT_C2C}};
}

TEST_F(StandInCalls, OnePlanIsRightOnSeveralStreamsAndGraphsAtOnce) {
  for (const Layout& layout : layouts_with_state()) {
    Lanes lanes(layout);
    lanes.expect_right_at_once([&](int lane) { lanes.call(lane); });

    // As in PyTorch, every graph is captured on one stream.
    std::vector<detail::Owner<cudaGraphExec_t, cudaGraphExecDestroy>> graphs;
    for (const int lane : {0, 1}) graphs.push_back(captured(lanes.stream(lane), [&] { lanes.call(lane); }));
    const auto replay = [&](int lane) { check(cudaGraphLaunch(graphs[lane].get(), lanes.stream(1 - lane)), "replay"); };
    lanes.expect_right_at_once([&](int lane) { lane < 2 ? replay(lane) : lanes.call(lane); });

    // CuPy's cache may drop a plan that a graph still runs.
    graphs.push_back(captured(lanes.stream(2), [&] { lanes.call(2); }));
    lanes.destroy_plan();
    lanes.expect_right_at_once(
        [&](int lane) { check(cudaGraphLaunch(graphs[lane].get(), lanes.stream(lane)), "replay"); });
  }
}

/// Such a call takes scratch memory twice: as its workspace, and for passes that a tuned kernel joins on chip.
TEST_F(StandInCalls, OnePlanIsRightOnGenericKernelsToo) {
  for (const Layout& layout : layouts_with_state()) {
    setenv("TEXFFT_KERNELS", "generic", 1);
    const Lanes generic(layout);
    setenv("TEXFFT_KERNELS", "tuned", 1);
    const Lanes tuned(layout);
    unsetenv("TEXFFT_KERNELS");
    EXPECT_TRUE(generic.agrees_with(tuned));
    generic.expect_right_at_once([&](int lane) { generic.call(lane); });
  }
}

TEST_F(StandInCalls, APlanOfAResetDeviceFailsAndFreesNothing) {
  check(cudaSetDevice(0), "choosing the GPU");  // the runtime resets only a current one
  check(cudaDeviceReset(), "resetting");
  cufftHandle plan = 0;
  ASSERT_EQ(cufftPlan2d(&plan, 256, 256, CUFFT_C2R), CUFFT_SUCCESS);
  check(cudaDeviceReset(), "resetting");
  std::vector<detail::DeviceBuffer> arrays(42);
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i] = detail::allocate(0, std::size_t{1} << (i % 21));
  EXPECT_EQ(cufftXtExec(plan, arrays[19].get(), arrays[20].get(), CUFFT_INVERSE), CUFFT_EXEC_FAILED);
  EXPECT_EQ(cufftDestroy(plan), CUFFT_SUCCESS);
  for (const detail::DeviceBuffer& array : arrays) EXPECT_EQ(detail::memory_of(array.get()), 0);
}

TEST_F(StandInCalls, LargePlansThatCufftRunsWithoutAWorkAreaAskForNone) {
  for (Layout layout :
       {Layout{{256, 256}, 4096, CUFFT_C2R}, {{512, 512, 512}, 1, CUFFT_C2C}, {{1024, 1024}, 16, CUFFT_C2C}}) {
    std::size_t bytes = 1;
    EXPECT_EQ(cufftEstimateMany(static_cast<int>(layout.lengths.size()), layout.lengths.data(), nullptr, 1, 0, nullptr,
                                1, 0, layout.type, layout.batch, &bytes),
              CUFFT_SUCCESS);
    EXPECT_EQ(bytes, 0);
  }
}

TEST_F(StandInCalls, TheMinimalWorkAreaAndEveryPropertyAreAccepted) {
  const int n = emulated() ? 4 : 512;
  cufftHandle plan = 0;
  ASSERT_EQ(cufftPlan3d(&plan, n, n, n, CUFFT_C2C), CUFFT_SUCCESS);
  std::size_t bytes = 1;
  EXPECT_EQ(cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &bytes), CUFFT_SUCCESS);
  EXPECT_EQ(bytes, 0);
  for (int property = 1; property <= 5; ++property) {
    EXPECT_EQ(cufftSetPlanPropertyInt64(plan, static_cast<cufftProperty>(property), 1),
              property <= 4 ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE);
  }
  EXPECT_EQ(cufftDestroy(plan), CUFFT_SUCCESS);
}

TEST_F(StandInCalls, TheGuruPlanOfLibcufftwTakesAnyStrides) {
  const Problem problem = {.shape = {4, 6}, .batch = 3, .input_strides = {50, 12, 2}, .output_strides = {24, 1, 4}};
  const detail::dropin::Dimension axes[] = {{4, 12, 1}, {6, 2, 4}};
  const detail::dropin::Dimension batch = {3, 50, 24};
  cufftHandle plan = 0;
  std::size_t bytes = 0;
  ASSERT_EQ(cufftCreate(&plan), CUFFT_SUCCESS);
  EXPECT_EQ(cufftXtMakePlanGuru64(plan, 2, axes, 2, axes, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, &bytes),
            CUFFT_NOT_SUPPORTED);
  ASSERT_EQ(cufftXtMakePlanGuru64(plan, 2, axes, 1, &batch, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, &bytes), CUFFT_SUCCESS);
  const Values values = random_input(problem);
  const Array input = input_array(problem, device());
  const Array output = output_array(problem, device());
  input.write(values);
  ASSERT_EQ(cufftXtExec(plan, input.data(), output.data(), CUFFT_FORWARD), CUFFT_SUCCESS);
  EXPECT_LE(relative_error(output.read(), reference_transform(problem, Direction::forward, values)),
            error_bound(problem));
  EXPECT_EQ(cufftDestroy(plan), CUFFT_SUCCESS);
}

}  // namespace
}  // namespace texfft::test
