#pragma once

#include <texfft/spectral/stft.hpp>
#include <texfft/spectral/welch.hpp>
#include <texfft/tests/support/tuned.hpp>

/// Checks of framed transforms against their definitions, on seeded signals and windows. Each returns the description.
namespace texfft::test {

std::string expect_stft(const StftProblem& problem, const Options& options);

/// The spectrum is noise, so that a frame which is lost or added twice shows.
std::string expect_istft(const IstftProblem& problem, const Options& options, const Road& road = {});

/// The problem has no window. A second call must give the same bits.
std::string expect_welch(WelchProblem problem, const Options& options, const Road& road = {});

/// Every field, for a failure's message.
std::string text_of(const Frames& frames);

}  // namespace texfft::test
