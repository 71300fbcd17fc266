#pragma once

#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>

/// Checks of transforms whose ports do something: narrow formats, cosine and sine transforms, and hooks.
namespace texfft::test {

/// One line of SciPy's `dct` or `dst`.
Values reference_trigonometric(Values x, Trigonometric kind, Norm norm);

/// As `random_problem`, with any cosine or sine transform along each axis.
Problem random_trigonometric(Dice& dice, Index most_points);

/// Runs a plan without hooks on seeded data, and fails the test beyond the tolerance of its output's format. Integers
/// must each be the nearest.
void expect_right_through_ports(const Plan& plan, Index misalignment = 0, std::uint64_t seed = 1);

/// Both hooks weigh an element by its indices, and the store also counts its calls.
Problem with_weighing_hooks(Problem problem);

/// For a plan with those hooks: the result is right, and each element was stored once.
void expect_hooks_see_each_element(const Plan& plan, Index misalignment = 0, std::uint64_t seed = 1);

}  // namespace texfft::test
