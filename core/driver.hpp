#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

/// What CUDA's driver API does faster than the runtime, or without making a context on the thread's current GPU. That
/// is GPU 0 on a thread that has chosen none, and a context takes hundreds of megabytes. The functions come through the
/// runtime, so nothing links the driver. Failures throw DeviceError.
namespace texfft::detail {

/// Whether the process has a context on the GPU. Without one it has no work there.
bool has_context(int gpu);

/// Null if the thread has none.
CUcontext current_context();

/// Makes the GPU current for the runtime, until `pop_context` brings back the context that the thread had, or its
/// having none. `cudaSetDevice` cannot do that: it makes a context on the GPU that it goes back to.
void push_context(int gpu);
void pop_context() noexcept;

/// Where bytes lie: one of these, or a GPU's ordinal.
inline constexpr int kPinned = -1;
inline constexpr int kPageable = -2;

/// Managed memory counts as pinned: any GPU can use it without the host's help.
int memory_of(const void* address);

/// The kernel in the current context. The runtime would look it up at every launch.
cudaFunction_t function_of(cudaKernel_t kernel);

/// As `cudaLaunchKernelExC`.
void launch_function(const cudaLaunchConfig_t& config, cudaFunction_t function, void** arguments);

}  // namespace texfft::detail
