#pragma once

#include <functional>

#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/stored.hpp>

/// Checks that a convolution of arrays in any formats is the direct sum, rounded once.
namespace texfft::test {

using ConvolveStored = std::function<void(const Stored& filter, const Stored& signal, const Stored& output)>;

/// `run` convolves arrays on `device`.
void expect_rounded_once(const Convolution& convolution, Device device, const ConvolveStored& run);

/// The same of a Convolver, whose description it returns.
std::string expect_convolves(const Convolution& convolution, const Options& options);

}  // namespace texfft::test
