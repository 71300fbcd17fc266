#pragma once

// What the algorithms for large primes multiply by. The GPU computes each array in double, and plans that need the same
// one share it.

#include <texfft/fft/device/rader_spectrum.cuh>
#include <texfft/fft/planner/passes/chain.hpp>

namespace texfft::detail {

/// Of Bluestein's chirp: the forward transform of conj(c[|m|]), |m| < length, wrapped to the padded length and divided
/// by it.
std::shared_ptr<const void> chirp_table(const ChirpSpectrum& spectrum, Precision precision, int gpu);

/// For the runs of large primes in one launch, end to end.
std::shared_ptr<const void> rader_table(const std::vector<RaderSpectrum>& spectra, Precision precision, int gpu);

}  // namespace texfft::detail
