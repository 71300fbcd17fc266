#pragma once

#include <vector>

#include <texfft/fft/cpu/loops.hpp>

namespace texfft::detail::cpu {

/// How the CPU computes a step from transforms that its butterflies can do.
struct Scheme {
  bool paired;              ///< an even number of reals travel as the parts of half as many points
  Index points;             ///< of the transform within the step
  Domain domain;            ///< real if they are an odd number of reals, which need only the lower half of the result
  Index transformed;        ///< the length that the butterflies see: `points`, or Bluestein's padded length
  bool in_lanes;            ///< each lane of a vector holds a line; otherwise lines go one by one, in passes
  std::vector<Loop> loops;  ///< over the lines

  [[nodiscard]] bool bluestein() const { return transformed != points; }
};

Scheme scheme_of(const Step& step, int lanes);

/// The time of a transform in a tile, in units of one point in one radix-2 stage. No factor exceeds kLargestUnrolled.
double cost_of(Index length);

/// The cheapest length for a convolution that needs `least` points.
Index padded_length(Index least);

}  // namespace texfft::detail::cpu
