#pragma once

#include <texfft/multigpu/sharing.hpp>

namespace texfft::perf {

/// What `texfft bench ranks` measures. It is apart from the study so that the flags need no MPI.
struct RankRequest {
  /// Strong scaling has 2^`log2_points` points, and weak scaling an eighth of that on each rank. 0 means 27 on GPUs and
  /// 24 on the CPU.
  int log2_points = 0;
  Spectrum spectrum = Spectrum::transposed;
  int chunks = 0;
  int samples = 11;
};

inline constexpr int kFewestLog2Points = 15;
inline constexpr int kMostLog2Points = 30;

}  // namespace texfft::perf
