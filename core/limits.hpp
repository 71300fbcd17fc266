#pragma once

#include <map>
#include <string>

#include <texfft/core/types.hpp>

namespace texfft::detail {

/// What a GPU offers, as plain data: all that the planners know of it.
struct Limits {
  std::string name;
  int architecture = 0;  ///< 90 for compute capability 9.0
  int multiprocessors = 0;
  Index shared_bytes_per_block = 0;
  Index shared_bytes_per_multiprocessor = 0;
  Index l2_bytes = 0;
  Index memory_bytes = 0;
  int cluster_blocks = 1;  ///< the most that a cluster may ask for; 1 without clusters
  Index texture1d_width = 0;
  Index texture2d_width = 0;
  Index texture2d_height = 0;
  Index pitch_alignment = 0;
  int resident_threads = 0;  ///< of a multiprocessor
};

const Limits& limits_of(int gpu);

/// Four generations of GPU as their data sheets give them, to plan for without having one. Their keys are "t4", "a100",
/// "h100" and "rtx5090".
const std::map<std::string, Limits>& modelled_gpus();

/// For tests that swap the machine under the library. Earlier results of `limits_of` dangle.
void forget_limits();

}  // namespace texfft::detail
