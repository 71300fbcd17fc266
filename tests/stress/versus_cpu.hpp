#pragma once

#include <texfft/conv/convolution.hpp>
#include <texfft/fft/graph/causal.hpp>
#include <texfft/spectral/operator.hpp>
#include <texfft/spectral/stft.hpp>
#include <texfft/spectral/welch.hpp>
#include <texfft/tests/stress/stress.hpp>

/// Checks of GPU 0 against the CPU engine in double, on every point of arrays too large for long double.
namespace texfft::test {

/// The dice choose data, misalignment and direction. Returns the description of the GPU's plan. No output holds
/// integers.
std::string expect_matches_cpu(const Problem& problem, Dice& dice);
std::string expect_matches_cpu(const Convolution& convolution, Dice& dice);
std::string expect_matches_cpu(const StftProblem& problem, Dice& dice);
std::string expect_matches_cpu(const IstftProblem& problem, Dice& dice);
std::string expect_matches_cpu(const WelchProblem& problem, Dice& dice);
std::string expect_matches_cpu(const detail::CausalProblem& problem);

/// For a dense problem, out of place. The GPU gets hooks that weigh each element, which the host does for the CPU.
std::string expect_hooked_matches_cpu(const Problem& problem, Dice& dice);

/// For a dense problem, with a multiplier for each bin of one spectrum. If `hooked`, the GPU's is applied by a hook.
std::string expect_operator_matches_cpu(const Problem& problem, Domain domain, bool hooked, Dice& dice);

}  // namespace texfft::test
