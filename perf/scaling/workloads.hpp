#pragma once

#include <string_view>

#include <texfft/core/factors.hpp>
#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/sharing.hpp>

namespace texfft::perf {

/// What the scaling studies share out.
enum class Workload { batch, slabs, long_axis };

inline constexpr Workload kWorkloads[] = {Workload::batch, Workload::slabs, Workload::long_axis};

inline std::string_view name_of(Workload workload) {
  constexpr std::string_view kNames[] = {"batch", "slabs", "long"};
  return kNames[static_cast<int>(workload)];
}

inline constexpr Index kBatchLength = 4096;

inline Shape box_of(Index points) {
  Shape box(3, 1);
  const std::vector<Index> primes = detail::prime_factors(points);
  for (auto prime = primes.rbegin(); prime != primes.rend(); ++prime) *std::ranges::min_element(box) *= *prime;
  std::ranges::sort(box, std::greater());
  return box;
}

/// Transforms of 4096 points, one of three axes as near to a cube as the factors allow, or one of one axis.
inline Problem problem_of(Workload workload, Index points) {
  if (workload == Workload::batch) return {.shape = {kBatchLength}, .batch = points / kBatchLength};
  return {.shape = workload == Workload::slabs ? box_of(points) : Shape{points}};
}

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
