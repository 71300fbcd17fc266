#pragma once

#include <texfft/fft/cpu/passes.hpp>
#include <texfft/fft/cpu/tables.hpp>
#include <texfft/fft/cpu/threads.hpp>

/// Bluestein's tables, for float and double. With c the chirp, n k = (n^2 + k^2 - (k - n)^2) / 2 turns a transform of
/// any length into a convolution: X[k] = c[k] sum over n of (x[n] c[n]) conj(c[k - n]).
namespace texfft::detail::cpu {

template <class Real>
struct Chirp {
  /// For X[k] with k < outputs. `padded` is at least length + outputs - 1, or one less if all X are wanted.
  Chirp(Index length, Index outputs, Index padded, int threads) : values(host_vector<Complex<Real>>(length)) {
    auto wrapped = host_vector<Complex<double>>(padded);
    const auto set = [&](Index m, Complex<double> c) {
      values[m] = converted<Complex<Real>>(c);
      if (m > 0) wrapped[padded - m] = conjugate(c);
      if (m < outputs) wrapped[m] = conjugate(c);
    };
    // (length - m)^2 = m^2 + length^2 modulo 2 length, so the second half mirrors the first, negated at odd lengths.
    parallel_for(reserve_threads(threads, length), length / 2 + 1, [&](int, Index begin, Index end) {
      for (Index m = begin; m < end; ++m) {
        const Complex<double> c = root_of<double>(m * m, 2 * length);
        set(m, c);
        if (m > 0) set(length - m, c * (length % 2 == 0 ? 1 : -1));
      }
    });
    transform_table(wrapped, threads);
    spectrum = rounded<Real>(wrapped, padded);
  }

  /// c[m] = exp(-j pi m^2 / length) for m < length, rounded once.
  Table<Real> values;
  /// The forward transform of conj(c[|m|]), -length < m < outputs, wrapped cyclically to `padded` points and divided by
  /// `padded`: in natural order, computed in double.
  Table<Real> spectrum;
};

}  // namespace texfft::detail::cpu
