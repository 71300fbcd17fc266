#pragma once

#include <string_view>

#include <texfft/fft/problem.hpp>

namespace texfft::perf {

/// What the scaling studies share out.
enum class Workload { batch, slabs, long_axis };

inline constexpr Workload kWorkloads[] = {Workload::batch, Workload::slabs, Workload::long_axis};

inline std::string_view name_of(Workload workload) {
  constexpr std::string_view kNames[] = {"batch", "slabs", "long"};
  return kNames[static_cast<int>(workload)];
}

/// Transforms of 4096 points, one of three axes as near to a cube as the factors allow, or one of one axis.
Problem problem_of(Workload workload, Index points);

}  // namespace texfft::perf
