#pragma once

#include <texfft/fft/planner/passes/step_passes.hpp>
#include <texfft/fft/planner/passes/target.hpp>

namespace texfft::detail {

/// Ways to cut steps into passes, legs and launches. The methods have only the lengths of their passes. Not all fit.
std::vector<Method> layouts_of(StepRange steps, const Target& target);

/// The widths of strip, in bytes, that are worth trying for an array of so many columns.
std::vector<int> strips_of(Index columns, const Target& target);

}  // namespace texfft::detail
