#pragma once

#include <span>
#include <vector>

#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft::detail::cpu {

/// A distance in a step's two arrays, in reals.
struct Offset {
  Index from = 0;
  Index to = 0;
};

/// An axis that a step does not transform, or several that memory joins into one.
struct Loop {
  Index count = 1;
  Offset stride;
};

/// The reals in an element that a step loads, or stores. Both arrays of a cosine or sine transform hold reals.
int parts_of(const Step& step, bool loads);

/// The loops over a step's lines, fastest first. There is always one.
std::vector<Loop> loops_of(const Step& step);

Index count_of(std::span<const Loop> loops);

/// Where line `index` starts.
Offset locate(std::span<const Loop> loops, Index index);

/// Whether the step's lines are closer to each other than their own points are, as an image's columns.
bool runs_across(const Step& step);

}  // namespace texfft::detail::cpu
