#pragma once

#include <vector>

#include <texfft/core/device/complex.cuh>

/// Bluestein's tables, for float and double. With c the chirp, n k = (n^2 + k^2 - (k - n)^2) / 2 turns a transform of
/// any length into a convolution: X[k] = c[k] sum over n of (x[n] c[n]) conj(c[k - n]).
namespace texfft::detail {

/// c[m] = exp(-j pi m^2 / length) for m < length, rounded once.
template <class Real>
std::vector<Complex<Real>> chirp(Index length, int threads);

/// The forward transform of conj(c[|m|]), |m| < length, wrapped cyclically to `padded` points and divided by `padded`:
/// in natural order, computed in double. `padded` is a power of two, at least 2 length - 2.
template <class Real>
std::vector<Complex<Real>> chirp_spectrum(Index length, Index padded, int threads);

}  // namespace texfft::detail
