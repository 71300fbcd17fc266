#pragma once

#include <texfft/conv/causal/segments.hpp>
#include <texfft/fft/schedule.hpp>

namespace texfft::detail {

/// What a GPU does for one chunk of channels.
struct CausalSchedule {
  Segments segments;
  Index turns = 1;  ///< the segments of a slice, where blocks take them in turn
  Schedule schedule;
};

/// A pure function, which needs no GPU. Throws InvalidArgument or Unsupported.
CausalSchedule plan_causal(const CausalProblem& problem, const Target& target);

}  // namespace texfft::detail
