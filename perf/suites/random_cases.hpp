#pragma once

#include <cstdint>
#include <vector>

#include <texfft/perf/record/case.hpp>

namespace texfft::perf {

/// The bounds of the distribution that docs/benchmarks.md states.
struct RandomBounds {
  int cases = 200;
  Index points = Index{1} << 24;  ///< of one array
  Index bytes = Index{1} << 30;   ///< of a batch's input; of its real arrays, in a real transform
  bool any = false;               ///< extents with any prime factors, and interleaved batches too
};

/// The problems of the `random` and `any` suites. A seed gives the same ones with every compiler and standard library.
std::vector<Case> random_cases(std::uint64_t seed, const RandomBounds& bounds);

}  // namespace texfft::perf
