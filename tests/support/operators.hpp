#pragma once

#include <texfft/spectral/operator.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/tuned.hpp>

/// Checks of a spectral operator against transforms in long double.
namespace texfft::test {

/// As `random_problem`, of a kind that an operator takes.
Problem random_operator_problem(Dice& dice, Index most_points);

/// The multiplier has the spectrum's shape, but for the batch. With `hooked`, a hook multiplies in its place, and
/// counts its calls. Returns the description.
std::string expect_operator(const Problem& problem, Domain domain, const Options& options, const Road& road = {},
                            bool hooked = false);

}  // namespace texfft::test
