#include <texfft/core/transfers.hpp>

#include <texfft/core/device.hpp>
#include <texfft/core/driver.hpp>

namespace texfft::detail {

void enqueue_copy(void* target, int target_memory, const void* source, int source_memory, std::size_t bytes,
                  cudaStream_t stream) {
  if (needs_peer_copy(target_memory, source_memory)) {
    check(cudaMemcpyPeerAsync(target, target_memory, source, source_memory, bytes, stream), "copying between GPUs");
  } else {
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream), "copying memory");
  }
}

void await_default_stream(int gpu) {
  const DeviceGuard guard(gpu);
  check(cudaStreamSynchronize(nullptr), "waiting for the default stream");
}

void await_users_of(int memory) {
  if (memory >= 0) await_default_stream(memory);
  if (memory != kPinned) return;
  for (int gpu = 0, count = gpu_count(); gpu < count; ++gpu) {
    if (has_primary_context(gpu) || (gpu == current_gpu() && context_id(nullptr) != 0)) await_default_stream(gpu);
  }
}

}  // namespace texfft::detail
