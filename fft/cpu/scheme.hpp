#pragma once

#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft::detail::cpu {

/// How the CPU computes a step from transforms that its butterflies can do.
struct Scheme {
  bool paired = false;              ///< an even number of reals travel as the parts of half as many points
  Index points = 1;                 ///< of the transform within the step
  bool bluestein = false;           ///< that transform is a convolution with a chirp
  Index transformed = 1;            ///< the length that the butterflies see: `points`, or Bluestein's padded length
  Domain domain = Domain::complex;  ///< what the butterflies take: reals if there is an odd number and no chirp
};

Scheme scheme_of(const Step& step);

}  // namespace texfft::detail::cpu
