#pragma once

#include <cstdint>
#include <memory>

#include <texfft/core/cuda.hpp>
#include <texfft/core/types.hpp>

/// CUDA graphs, and objects that live as long as one. The stream's context must be current.
namespace texfft::detail {

using LaunchableGraph = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

/// What `work` enqueues on `stream`. The capture ends even if that throws.
LaunchableGraph capture(Stream stream, cudaStreamCaptureMode mode, const std::function<void()>& work);

/// Of the capture that `stream` is in. CUDA never gives it to another.
std::uint64_t capture_id(Stream stream);

/// `stream` is being captured. Keeps `object` until its graph, and every copy and launch of that, has ended.
void keep_for_graph(Stream stream, std::shared_ptr<const void> object);

/// Drops what ended graphs kept, on this thread. It costs one load when there is nothing to drop.
void drop_what_graphs_left();

}  // namespace texfft::detail
