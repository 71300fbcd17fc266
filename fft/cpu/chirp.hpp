#pragma once

#include <vector>

#include <texfft/core/device/complex.cuh>

/// Bluestein's tables, for float and double. With c the chirp, n k = (n^2 + k^2 - (k - n)^2) / 2 turns a transform of
/// any length into a convolution: X[k] = c[k] sum over n of (x[n] c[n]) conj(c[k - n]).
namespace texfft::detail {

template <class Real>
struct Chirp {
  /// `padded` is a power of two, at least 2 length - 2.
  Chirp(Index length, Index padded, int threads);

  /// c[m] = exp(-j pi m^2 / length) for m < length, rounded once.
  std::vector<Complex<Real>> values;
  /// The forward transform of conj(c[|m|]), |m| < length, wrapped cyclically to `padded` points and divided by
  /// `padded`: in natural order, computed in double.
  std::vector<Complex<Real>> spectrum;
};

}  // namespace texfft::detail
