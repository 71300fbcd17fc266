#pragma once

#include <texfft/tests/support/transform.hpp>

/// Real transforms in place, whose rows of reals are padded to those of the spectrum.
namespace texfft::test {

/// `shape` is that of the reals, and the last axis is halved.
Problem real_in_place(Kind kind, const Shape& shape, Index batch, Precision precision = Precision::f32);

/// Runs the plan on seeded data, with NaN in the padding, and fails the test beyond `error_bound`.
void expect_right_in_place(const Plan& plan);

}  // namespace texfft::test
