#pragma once

#include <texfft/core/device/integers.cuh>

namespace texfft::detail {

/// Names one table of rader_table.cuh.
struct RaderSpectrum {
  int prime;
  int generator;
  int points;  ///< of the inner transforms
  bool reals;

  [[nodiscard]] TEXFFT_HOST_DEVICE int entries() const { return reals ? 2 * points : points; }
};

}  // namespace texfft::detail
