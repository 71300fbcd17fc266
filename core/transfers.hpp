#pragma once

#include <cstddef>
#include <limits>

#include <texfft/core/cuda.hpp>

/// Moving a caller's arrays, which may lie anywhere. Each `memory` is what `memory_of` gives.
namespace texfft::detail {

/// `cudaDeviceProp::memPitch` of every GPU that texfft runs on. Rows that lie further apart are copied one by one.
inline constexpr int kLargestPitch = std::numeric_limits<int>::max();

/// Whether a copy must name its two GPUs. Peer access does not open the memory of a pool, as of `cudaMallocAsync`, so
/// CUDA may refuse any other copy of it between GPUs.
inline bool needs_peer_copy(int target_memory, int source_memory) {
  return target_memory >= 0 && source_memory >= 0 && target_memory != source_memory;
}

void enqueue_copy(void* target, int target_memory, const void* source, int source_memory, std::size_t bytes,
                  cudaStream_t stream);

/// So that what the caller has given to that stream, as by `cudaMemcpy`, is in place.
void await_default_stream(int gpu);

/// Waits for each default stream whose work may be using that memory: its own GPU's or, since any GPU can use pinned
/// and managed memory, that of every GPU on which the process has a context.
void await_users_of(int memory);

}  // namespace texfft::detail
