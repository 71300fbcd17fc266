#pragma once

#include <vector>

#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// Some scalars of a case's output, summed from the definition in long double. No FFT and no table has a part in them.
struct ExactSample {
  std::vector<Index> positions;
  std::vector<long double> values;
};

/// Up to a few thousand outputs, drawn by the case's seed. The last array of the batch is always among them.
ExactSample exact_sample(const Case& subject);

/// `picked` holds a contender's scalars at the sample's positions.
Accuracy accuracy_against(const ExactSample& sample, const std::vector<double>& picked, double limit);

}  // namespace texfft::perf
