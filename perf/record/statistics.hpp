#pragma once

#include <vector>

namespace texfft::perf {

struct Quartiles {
  double lower = 0;
  double median = 0;
  double upper = 0;

  /// The distance between the outer quartiles, as a fraction of the median.
  [[nodiscard]] double spread() const { return (upper - lower) / median; }
};

/// Of one value or more in rising order, interpolated as by NumPy's `quantile`.
double quantile(const std::vector<double>& sorted, double fraction);

/// Of one sample or more.
Quartiles quartiles(std::vector<double> samples);

/// Whether the medians are further apart than noise explains: by more than the fraction `floor`, and by more than the
/// two spreads together.
bool differ(const Quartiles& a, const Quartiles& b, double floor);

}  // namespace texfft::perf
