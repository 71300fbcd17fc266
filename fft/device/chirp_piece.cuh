#pragma once

#include <texfft/core/device/integers.cuh>

namespace texfft::detail {

inline constexpr int kMostChirpDigits = 32;

/// The `points` frequencies `number`, `number + pieces`, ... of the spectrum of the chirp of `length`.
struct ChirpPiece {
  Index length;
  Index outputs;  ///< of the transform, which the chirp reaches ahead; the rest of the padded length reaches back
  Index points;
  Index pieces;
  Index number;
  // The digits of a frequency, fastest first, and each one's weight in the table.
  int extents[kMostChirpDigits];
  int weights[kMostChirpDigits];
};

}  // namespace texfft::detail
