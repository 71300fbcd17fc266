#pragma once

#include <texfft/lut/catalogue.hpp>

namespace texfft::detail {

struct TableReading {
  double error = 0;  ///< the largest distance from a true twiddle
  Index bytes = 0;   ///< of the sectors that were read
};

/// Reads, on the GPU, every twiddle that a kernel of `stages` stages may ask `source` for, and holds it against the
/// host's long double.
TableReading table_reading(const Source& source, Precision precision, int stages, int gpu);

}  // namespace texfft::detail
