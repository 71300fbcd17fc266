#pragma once

#include <texfft/fft/cpu/tables.hpp>

/// Bluestein's tables, for float and double. With c the chirp, n k = (n^2 + k^2 - (k - n)^2) / 2 turns a transform of
/// any length into a convolution: X[k] = c[k] sum over n of (x[n] c[n]) conj(c[k - n]).
namespace texfft::detail::cpu {

template <class Real>
struct Chirp {
  /// For X[k] with k < outputs. `padded` is at least length + outputs - 1, or one less if all X are wanted.
  Chirp(Index length, Index outputs, Index padded, int threads);

  /// c[m] = exp(-j pi m^2 / length) for m < length, rounded once.
  Table<Real> values;
  /// The forward transform of conj(c[|m|]), -length < m < outputs, wrapped cyclically to `padded` points and divided by
  /// `padded`: in natural order, computed in double.
  Table<Real> spectrum;
};

}  // namespace texfft::detail::cpu
