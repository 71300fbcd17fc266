#pragma once

#include <string>

#include <texfft/fft/plan.hpp>
#include <texfft/fft/runtime/engine.hpp>
#include <texfft/tests/support/array.hpp>

/// Checks of a transform against a long-double reference that shares no arithmetic with the library.
namespace texfft::test {

using detail::Direction;

/// Inverse for `complex_to_real`, and otherwise forward.
inline Direction direction_of(const Problem& problem) {
  return problem.kind == Kind::complex_to_real ? Direction::inverse : Direction::forward;
}

/// exp(-2 j pi k / length), for k >= 0.
Exact unit_root(Index k, Index length);

/// The unscaled forward transform of any number of points.
Values reference_dft(Values points);

/// What NumPy gives for the whole batch. `input` and the result are in C order, whatever the problem's strides.
Values reference_transform(const Problem& problem, Direction direction, const Values& input);

/// The relative L2 error that texfft promises: eps sqrt(log2 N) for a complex transform of powers of two, and 1e-6 or
/// 2e-15 for any other.
double error_bound(const Problem& problem);

/// Arrays of the whole batch, laid out as the problem says.
Array input_array(const Problem& problem, Device device, Index misalignment = 0);
Array output_array(const Problem& problem, Device device, Index misalignment = 0);

/// Seeded values for the input. Elements that share an address share a value.
Values random_input(const Problem& problem, std::uint64_t seed = 1);

/// Runs the plan once, in place if it was made so, and returns the output. Fails the test if a guard or an input that
/// is not the output was written.
Values transformed(const Plan& plan, Direction direction, const Values& input, Index misalignment = 0);

/// Runs the plan on seeded data in each direction that it has, and fails the test beyond `tolerance`; 0 means
/// `error_bound`.
void expect_matches_reference(const Plan& plan, double tolerance = 0, Index misalignment = 0, std::uint64_t seed = 1);
void expect_matches_reference(const Problem& problem, const Options& options, double tolerance = 0);

/// Every field, for a failure's message.
std::string text_of(const Problem& problem);

}  // namespace texfft::test
