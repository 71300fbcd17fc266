#pragma once

#include <functional>

#include <texfft/fft/runtime/executable.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/values.hpp>

/// Checks of a causal convolution and its gradients.
namespace texfft::test {

/// `count` elements, from `first` on, of the full convolution of two rows of reals.
using RowConvolution = std::function<Values(const Values& a, const Values& b, Index first, Index count)>;

Values direct_sums(const Values& a, const Values& b, Index first, Index count);

/// Runs the problem's plan twice on seeded arrays. Every result must be right, and have the same bits again.
void expect_causal(const detail::CausalProblem& problem, const detail::Executable& plan,
                   const RowConvolution& convolve = direct_sums);

/// Every array that may be left out is, half of the time.
detail::CausalProblem random_causal(Dice& dice, Index most_length);

}  // namespace texfft::test
