#pragma once

#include <string>

/// Which GPUs texfft can use, and why not the others. A reason is a sentence for a message, and empty if there is none.
namespace texfft::detail {

struct GpuCensus {
  int count = 0;
  /// Why the count is 0 although the machine has NVIDIA's driver.
  std::string obstacle;
  /// The process was forked from one that had started CUDA, and so cannot use it.
  bool forked = false;
};

GpuCensus count_gpus();

/// Why no kernel can be compiled for this GPU.
std::string obstacle_on(int gpu);

/// What `Device::automatic()` stands for.
struct AutomaticChoice {
  int gpu = -1;  ///< -1 for the CPU
  /// Why it is the CPU, where the machine's owner expects a GPU.
  std::string warning;
};

AutomaticChoice choose_device();

}  // namespace texfft::detail
