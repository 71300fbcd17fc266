#pragma once

// The values that fill every table, on the GPU and on the host alike.

#include <texfft/core/device/complex.cuh>

namespace texfft::detail {

/// hi + lo, with hi the nearest double: about 106 bits.
struct Wide {
  double hi, lo;
};

/// The leading 26 bits, whose products are exact.
TEXFFT_HOST_DEVICE constexpr double high_half(double x) {
  const double scaled = x * 134217729;
  return scaled - (scaled - x);
}

/// a b + c, rounded once. Products below go through it, so that no compiler fuses them differently. At compile time it
/// is Dekker's product, which is as exact wherever c cancels the product or is zero.
TEXFFT_HOST_DEVICE constexpr double fused(double a, double b, double c) {
  if (__builtin_is_constant_evaluated()) {
    const double a_high = high_half(a);
    const double b_high = high_half(b);
    const double error =
        a_high * b_high - a * b + a_high * (b - b_high) + (a - a_high) * b_high + (a - a_high) * (b - b_high);
    return a * b + c + error;
  }
#ifdef __CUDA_ARCH__
  return __fma_rn(a, b, c);
#else
  return __builtin_fma(a, b, c);
#endif
}

/// Needs |large| >= |small|.
TEXFFT_HOST_DEVICE constexpr Wide wide_sum(double large, double small) {
  const double hi = large + small;
  return {hi, small - (hi - large)};
}

TEXFFT_HOST_DEVICE constexpr Wide operator*(Wide a, Wide b) {
  const double hi = fused(a.hi, b.hi, 0);
  return wide_sum(hi, fused(a.hi, b.lo, fused(a.lo, b.hi, fused(a.hi, b.hi, -hi))));
}

TEXFFT_HOST_DEVICE constexpr Wide operator/(Wide a, double b) {
  const double hi = a.hi / b;
  return wide_sum(hi, (fused(-hi, b, a.hi) + a.lo) / b);
}

/// The Taylor series of cos x (`odd` 0) or sin x / x (`odd` 1) by Horner's rule, good to 2^-75 for |x| <= pi / 4.
TEXFFT_HOST_DEVICE constexpr Wide alternating_series(Wide x_squared, int odd) {
  Wide sum = {1, 0};
  for (int n = 20 + odd; n > 1; n -= 2) {
    const Wide term = sum * x_squared / (n * (n - 1));
    const Wide rest = wide_sum(1, -term.hi);
    sum = wide_sum(rest.hi, rest.lo - term.lo);
  }
  return sum;
}

}  // namespace texfft::detail

namespace texfft {

/// exp(-j pi numerator / denominator), for numerator >= 0 and denominator up to 2^50. The angle is reduced to the first
/// octant in integers, and the result is computed in double-double and rounded once.
template <class Real>
TEXFFT_HOST_DEVICE constexpr Complex<Real> exact_turn(Index numerator, Index denominator) {
  using detail::Wide;
  const Index quarters = numerator % (2 * denominator) * 2;
  const Index rest = quarters % denominator;  // of a quarter turn
  const bool mirrored = 2 * rest > denominator;
  const Wide half_pi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
  const Wide x =
      half_pi * Wide{static_cast<double>(mirrored ? denominator - rest : rest), 0} / static_cast<double>(denominator);
  const auto cosine = static_cast<Real>(detail::alternating_series(x * x, 0).hi);
  const auto sine = static_cast<Real>((detail::alternating_series(x * x, 1) * x).hi);
  Complex<Real> z = mirrored ? Complex<Real>{sine, -cosine} : Complex<Real>{cosine, -sine};
  for (Index turns = quarters / denominator; turns > 0; --turns) z = quarter_turn(z);
  return z;
}

/// W(stage, i) = exp(-j pi i / 2^stage): the twiddle of position `i` in radix-2 stage `stage`.
template <class Real>
TEXFFT_HOST_DEVICE constexpr Complex<Real> exact_twiddle(int stage, Index i) {
  return exact_turn<Real>(i, Index{1} << stage);
}

}  // namespace texfft
