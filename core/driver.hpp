#pragma once

/// What only CUDA's driver API does without making a context on the thread's current GPU. That is GPU 0 on a thread
/// that has chosen none, and a context takes hundreds of megabytes. The functions come through the runtime, so nothing
/// links the driver. Failures throw DeviceError.
namespace texfft::detail {

/// Whether the process has a context on the GPU. Without one it has no work there.
bool has_context(int gpu);

/// Makes the GPU current for the runtime, until `pop_context` brings back the context that the thread had, or its
/// having none. `cudaSetDevice` cannot do that: it makes a context on the GPU that it goes back to.
void push_context(int gpu);
void pop_context() noexcept;

/// Where bytes lie: one of these, or a GPU's ordinal.
inline constexpr int kPinned = -1;
inline constexpr int kPageable = -2;

/// Managed memory counts as pinned: any GPU can use it without the host's help.
int memory_of(const void* address);

}  // namespace texfft::detail
