// No array that a call reads may lie under one that it writes.

#include <texfft/conv/convolver.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/spectral/operator.hpp>
#include <texfft/spectral/stft.hpp>
#include <texfft/tests/support/array.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::test {
namespace {

class CpuOperands : public testing::Test {
 protected:
  static constexpr std::size_t kRoom = 1 << 18;

  /// Calls `call(input, factors, output, workspace)` with all apart, and then with each pair that must be.
  void expect_overlaps_refused(const auto& call, const std::string& factors_role) const {
    memory_.fill({});
    std::byte* const input = memory_.data();
    std::byte* const factors = input + kRoom;
    std::byte* const output = factors + kRoom;
    const WorkspaceView apart = {output + kRoom, kRoom};
    call(input, factors, output, apart);
    call(input, input, output, apart);
    for (std::byte* const under : {input, output}) {
      EXPECT_TRUE(
          refuses([&] { call(input, factors, output, WorkspaceView{under + 16, kRoom}); }, "overlaps the workspace"));
    }
    if (factors_role.empty()) return;
    EXPECT_TRUE(refuses([&] { call(input, output - 16, output, apart); }, factors_role));
    EXPECT_TRUE(refuses([&] { call(input, factors, output, WorkspaceView{factors, kRoom}); }, factors_role));
  }

  const Options cpu_ = {.device = Device::cpu(), .threads = 1};
  const Buffer memory_ = {Device::cpu(), 4 * kRoom};
};

TEST_F(CpuOperands, OfSpectralJobsLieApartFromWhatIsWritten) {
  const auto call_of = [](const auto& job) {
    return [job](void* input, void* factors, void* output, WorkspaceView lent) {
      job.execute(input, factors, output, nullptr, lent);
    };
  };
  expect_overlaps_refused(call_of(SpectralOperator({.shape = {4, 4}}, {{4, 4}}, cpu_)), "the multiplier");
  expect_overlaps_refused(call_of(Stft({{64, 1, 16, 4}}, cpu_)), "the window");
  expect_overlaps_refused(call_of(Istft({{64, 1, 16, 4}, 17}, cpu_)), "the window");
}

TEST_F(CpuOperands, OfPlansAndConvolversLieApartFromALentWorkspace) {
  const Plan plan({.shape = {64}}, cpu_);
  expect_overlaps_refused(
      [&](void* input, void*, void* output, WorkspaceView lent) { plan.forward(input, output, nullptr, lent); }, "");
  Convolver convolver({.signal = {64}, .filter = {10}}, memory_.data(), cpu_);
  expect_overlaps_refused(
      [&](void* input, void*, void* output, WorkspaceView lent) { convolver.execute(input, output, nullptr, lent); },
      "");
  EXPECT_TRUE(refuses([&] { convolver.set_filter(memory_.data(), nullptr, memory_.as_workspace()); }, "the filter"));
}

}  // namespace
}  // namespace texfft::test
