// Machines whose GPUs texfft cannot use.

#include <sys/wait.h>
#include <unistd.h>

#include <texfft/core/gpus.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/tests/emulator/fixture.hpp>

namespace texfft::emulator {
namespace {

using test::refuses;

TEST(UnusableGpus, AnOldDriverIsNamedWithBothVersions) {
  const ScopedMachine machine({.driver_version = 11040});
  const std::string words =
      detail::concat("supports CUDA 11.4, but texfft was built with CUDA ", CUDART_VERSION / 1000);
  EXPECT_EQ(gpu_count(), 0);
  EXPECT_TRUE(refuses([] { Device::gpu(0); }, words));
  EXPECT_EQ(detail::choose_device().gpu, -1);
  EXPECT_NE(detail::choose_device().warning.find(words), std::string::npos);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(UnusableGpus, NoDriverIsNoCauseForAWarning) {
  const ScopedMachine machine({.driver_version = 0});
  EXPECT_TRUE(refuses([] { Device::gpu(0); }, "CUDA finds 0"));
  EXPECT_EQ(detail::choose_device().warning, "");
}

TEST(UnusableGpus, AnOldGpuIsRefusedOrPassedOverWithOneWarning) {
  Model old = t4();
  old.architecture = 70;
  const ScopedMachine machine({.gpus = {old}});
  const std::string words = "GPU 0 (Emulated T4) has compute capability 7.0, but texfft needs 7.5 or later";
  EXPECT_TRUE(refuses<Unsupported>([] { Plan({.shape = {8}}, {.device = Device::gpu(0)}); }, words));
  testing::internal::CaptureStderr();
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Plan({.shape = {8}}).device(), Device::cpu());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "warning: texfft computes on the CPU, because " + words + "\n");
}

TEST(UnusableGpus, AForkedChildPlansForTheCpu) {
  ASSERT_TRUE(Device::automatic().resolved().is_gpu());
  const pid_t child = fork();
  if (child == 0) {
    const bool on_cpu = Plan({.shape = {8}}).device() == Device::cpu();
    _exit(on_cpu && refuses([] { Device::gpu(0); }, "after a fork") ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace texfft::emulator
