#include <texfft/core/limits.hpp>

#include <map>
#include <mutex>

#include <texfft/core/cuda.hpp>

namespace texfft::detail {
namespace {

/// Clusters past 8 blocks are an opt-in. A kernel's occupancy has the last word: see Kernel::can_launch.
constexpr int kLargestCluster = 16;

Limits ask(int gpu) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, gpu), "reading the GPU's properties");
  int linear_width = 0;
  check(cudaDeviceGetAttribute(&linear_width, cudaDevAttrMaxTexture1DLinearWidth, gpu), "reading the texture width");
  return {.name = properties.name,
          .architecture = properties.major * 10 + properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .shared_bytes_per_block = static_cast<Index>(properties.sharedMemPerBlockOptin),
          .shared_bytes_per_multiprocessor = static_cast<Index>(properties.sharedMemPerMultiprocessor),
          .l2_bytes = properties.l2CacheSize,
          .memory_bytes = static_cast<Index>(properties.totalGlobalMem),
          .cluster_blocks = properties.clusterLaunch != 0 ? kLargestCluster : 1,
          .texture1d_width = linear_width,
          .texture2d_width = properties.maxTexture2D[0],
          .texture2d_height = properties.maxTexture2D[1],
          .pitch_alignment = static_cast<Index>(properties.texturePitchAlignment),
          .resident_threads = properties.maxThreadsPerMultiProcessor};
}

Limits modelled(const char* name, int architecture, int multiprocessors, Index shared_kib, Index l2_mib,
                int cluster_blocks, int resident_threads) {
  const Index reserved_kib = architecture >= 80 ? 1 : 0;
  return {.name = name,
          .architecture = architecture,
          .multiprocessors = multiprocessors,
          .shared_bytes_per_block = shared_kib << 10,
          .shared_bytes_per_multiprocessor = (shared_kib + reserved_kib) << 10,
          .l2_bytes = l2_mib << 20,
          .cluster_blocks = cluster_blocks,
          .resident_threads = resident_threads};
}

std::mutex mutex;

std::map<int, Limits>& known_limits() { return immortal<std::map<int, Limits>>(); }

}  // namespace

const std::map<std::string, Limits>& modelled_gpus() {
  static const std::map<std::string, Limits> gpus = {{"t4", modelled("T4", 75, 40, 64, 4, 1, 1024)},
                                                     {"a100", modelled("A100", 80, 108, 163, 40, 1, 2048)},
                                                     {"h100", modelled("H100", 90, 132, 227, 50, 16, 2048)},
                                                     {"rtx5090", modelled("RTX 5090", 120, 170, 99, 96, 8, 1536)}};
  return gpus;
}

void forget_limits() {
  const std::scoped_lock lock(mutex);
  known_limits().clear();
}

const Limits& limits_of(int gpu) {
  std::map<int, Limits>& known = known_limits();
  const std::scoped_lock lock(mutex);
  const auto found = known.find(gpu);
  return found != known.end() ? found->second : known.emplace(gpu, ask(gpu)).first->second;
}

}  // namespace texfft::detail
