#pragma once

#include <texfft/fft/planner/conv/causal_segments.hpp>
#include <texfft/fft/planner/passes/schedule.hpp>

namespace texfft::detail {

/// What a GPU does for one chunk of channels.
struct CausalSchedule {
  CausalProblem problem;
  Segments segments;
  Index turns = 1;  ///< the segments of a slice, where blocks take them in turn
  Schedule schedule;

  [[nodiscard]] std::string describe() const;
};

/// Throws Unsupported if no segments fit the GPU.
CausalSchedule plan_causal(const CausalProblem& problem, Target target);

}  // namespace texfft::detail
