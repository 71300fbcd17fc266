#include <texfft/core/driver.hpp>

#include <thread>

#include <texfft/tests/support/array.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::test {
namespace {

using Driver = GpuTest;
using detail::check;

/// What a DeviceGuard does between two GPUs, on the last GPU of any machine.
TEST_F(Driver, TheRuntimeWorksInAPushedContext) {
  const int gpu = gpu_count() - 1;
  void* address = nullptr;
  std::thread([&] {
    detail::push_context(detail::primary_context(gpu));
    EXPECT_EQ(detail::current_gpu(), gpu);
    EXPECT_EQ(cudaMalloc(&address, 1), cudaSuccess);
    EXPECT_EQ(cudaMemset(address, 42, 1), cudaSuccess);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    detail::pop_context();
    EXPECT_EQ(detail::current_gpu(), 0);
  }).join();
  const detail::DeviceBuffer owner(address, {&detail::Context::of(gpu)});
  EXPECT_TRUE(detail::has_primary_context(gpu));
  char value = 0;
  detail::copy_now(gpu, &value, address, 1);
  EXPECT_EQ(value, 42);
  EXPECT_TRUE(refuses<DeviceError>([] { detail::primary_context(99); }, "GPU 99"));
}

TEST_F(Driver, AThreadWithoutAContextLearnsWhereMemoryIs) {
  const Buffer on_gpu(device(), 8);
  const Buffer pageable(Device::cpu(), 8);
  void* pinned = nullptr;
  void* managed = nullptr;
  check(cudaMallocHost(&pinned, 8), "pinning");
  check(cudaMallocManaged(&managed, 8, cudaMemAttachGlobal), "allocating");
  std::thread([&] {
    EXPECT_EQ(detail::memory_of(on_gpu.data() + 4), 0);
    EXPECT_EQ(detail::memory_of(pageable.data()), detail::kPageable);
    EXPECT_EQ(detail::memory_of(pinned), detail::kPinned);
    EXPECT_EQ(detail::memory_of(managed), detail::kPinned);
  }).join();
  check(cudaFreeHost(pinned), "freeing");
  check(cudaFree(managed), "freeing");
}

}  // namespace
}  // namespace texfft::test
