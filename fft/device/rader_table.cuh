#pragma once

// The tables that Rader's algorithm multiplies by: see rader.cuh. For inner transforms of M points, entry f is the mean
// over n < M of c[n] exp(2 j pi n f / M).
//
// For complex points c[n] = w^(g^n). Paired reals have two tables, one for a frequency and one for the conjugate of its
// mirror image. With h[n] half the sum of the parts of w^(g^n), those have
//
//     c[n] = (h[2 n] + h[2 n + 2]) / 2    and    c[n] = (h[2 n] - h[2 n + 2]) / 2 + j h[2 n + 1].

#include <texfft/core/device/exact_sum.cuh>
#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/rader_spectrum.cuh>
#include <texfft/lut/device/storage.cuh>

namespace texfft::detail {

/// A thread to an entry. `roots` has the roots of unity of the prime, and then those of M.
template <class Real>
TEXFFT_KERNEL(kTableThreads, 1)
fill_rader_table(Complex<Real>* table, const Complex<double>* roots, const RaderSpectrum spectrum) {
  const auto [prime, generator, points, reals] = spectrum;
  const auto entry = static_cast<int>(block_index() * kTableThreads + thread_index());
  if (entry >= spectrum.entries()) return;
  const auto next = [&spectrum](unsigned power) { return power * spectrum.generator % spectrum.prime; };
  const auto h = [&](unsigned power) { return (roots[power].re + roots[power].im) / 2; };
  ExactSum re;
  ExactSum im;
  unsigned power = 1;
  for (int n = 0, turn = 0; n < points; ++n, turn = (turn + entry) % points) {
    const unsigned later = reals ? next(next(power)) : next(power);
    const Complex<double> c = !reals           ? roots[power]
                              : entry < points ? Complex<double>{(h(power) + h(later)) / 2, 0}
                                               : Complex<double>{(h(power) - h(later)) / 2, h(next(power))};
    const Complex<double> term = c * conjugate(roots[prime + turn]);
    re.add(term.re);
    im.add(term.im);
    power = later;
  }
  table[entry] = {static_cast<Real>(re.total() / points), static_cast<Real>(im.total() / points)};
}

}  // namespace texfft::detail
