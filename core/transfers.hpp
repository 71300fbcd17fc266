#pragma once

#include <cstddef>

#include <texfft/core/cuda.hpp>
#include <texfft/core/driver.hpp>
#include <texfft/core/types.hpp>

/// Moving a caller's arrays, which may lie anywhere. Each `memory` is what `memory_of` gives.
namespace texfft::detail {

/// `height` runs of `width` bytes, which start `pitch` apart.
struct ByteBlock {
  std::byte* address = nullptr;
  int memory = kPageable;
  Index width = 0;
  Index height = 1;
  Index pitch = 0;

  [[nodiscard]] Index bytes() const { return width * height; }
  [[nodiscard]] bool contiguous() const { return height == 1 || pitch == width; }
};

void enqueue_copy(void* target, int target_memory, const void* source, int source_memory, std::size_t bytes,
                  cudaStream_t stream);

/// The blocks have one width and height, and `stream` belongs to the GPU of one of them.
void enqueue_copy(const ByteBlock& target, const ByteBlock& source, cudaStream_t stream);

/// What that enqueues for blocks with gaps on two GPUs.
void copy_between_gpus(const ByteBlock& target, const ByteBlock& source, cudaStream_t stream);

/// So that what the caller has given to that stream, as by `cudaMemcpy`, is in place.
void await_default_stream(int gpu);

/// Waits for each default stream whose work may be using that memory: its own GPU's or, since any GPU can use pinned
/// and managed memory, that of every GPU on which the process has a context.
void await_users_of(int memory);

}  // namespace texfft::detail
