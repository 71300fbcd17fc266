#pragma once

#include <texfft/core/device/complex.cuh>

namespace texfft::detail {

/// Keeps what each addition rounds off, by Knuth's two-sum.
struct ExactSum {
  double sum = 0;
  double lost = 0;

  TEXFFT_HOST_DEVICE void add(double term) {
    const double next = sum + term;
    const double taken = next - sum;
    lost += (sum - (next - taken)) + (term - taken);
    sum = next;
  }
  /// An infinite term leaves a NaN in `lost`.
  [[nodiscard]] TEXFFT_HOST_DEVICE double total() const { return lost == lost ? sum + lost : sum; }
};

}  // namespace texfft::detail
