#pragma once

#include <algorithm>
#include <cmath>

#include <texfft/core/types.hpp>

namespace texfft::cli {

/// Rounds to the nearest integer of a range, and counts the finite values that did not fit. NaN becomes 0.
struct Quantiser {
  double lowest = 0;
  double highest = 0;
  Index clipped = 0;

  double operator()(double value) {
    const double rounded = std::rint(value);
    const double kept = std::isnan(rounded) ? 0 : std::clamp(rounded, lowest, highest);
    if (kept != rounded && std::isfinite(value)) ++clipped;
    return kept;
  }
};

}  // namespace texfft::cli
