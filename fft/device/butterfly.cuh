#pragma once

#include <texfft/core/device/hardware.cuh>
#include <texfft/lut/device/roots.cuh>

namespace texfft::detail {

/// exp(-2 j pi p / Order), for each p, computed by the compiler.
template <class Real, int Order>
struct RootsOfUnity {
  Complex<Real> roots[Order] = {};

  TEXFFT_HOST_DEVICE constexpr RootsOfUnity() {
    for (int p = 0; p < Order; ++p) {
      if (Order % 4 == 0 && p >= Order / 4) {
        roots[p] = quarter_turn(roots[p - Order / 4]);
      } else {
        roots[p] =
            2 * p > Order ? Complex<Real>{roots[Order - p].re, -roots[Order - p].im} : exact_turn<Real>(2 * p, Order);
      }
    }
  }
};

/// exp(-2 j pi p / Order). Loops that call it are unrolled, so it folds to a constant.
template <class Real, int Order>
TEXFFT_DEVICE Complex<Real> fixed_root(int p) {
  constexpr RootsOfUnity<Real, Order> kTable;
  return kTable.roots[p % Order];
}

/// z exp(-2 j pi p / Order), for p < Order, with no arithmetic for its whole quarter turns.
template <int Order, class Real>
TEXFFT_DEVICE Complex<Real> turned(Complex<Real> z, int p) {
  constexpr int kQuarter = Order % 4 == 0 ? Order / 4 : Order;
  const Complex<Real> w = p % kQuarter == 0 ? z : z * fixed_root<Real, Order>(p % kQuarter);
  const Complex<Real> v = p / kQuarter % 2 == 0 ? w : quarter_turn(w);
  return p / kQuarter < 2 ? v : Complex<Real>{-v.re, -v.im};
}

/// a + w b in four fused multiply-adds.
template <class Real>
TEXFFT_DEVICE Complex<Real> plus_product(Complex<Real> a, Complex<Real> w, Complex<Real> b) {
  return {multiply_add(-w.im, b.im, multiply_add(w.re, b.re, a.re)),
          multiply_add(w.im, b.re, multiply_add(w.re, b.im, a.im))};
}

/// (a + w b, a - w b) in six fused multiply-adds: the difference is 2 a minus the sum.
template <class Real>
TEXFFT_DEVICE void butterfly(Complex<Real> a, Complex<Real> b, Complex<Real> w, Complex<Real>& sum,
                             Complex<Real>& difference) {
  sum = plus_product(a, w, b);
  difference.re = multiply_add(Real{2}, a.re, -sum.re);
  difference.im = multiply_add(Real{2}, a.im, -sum.im);
}

/// The transform of an odd prime number of points, in place; if `twiddled`, of each x[r] w[r]. Points r and Prime - r
/// meet the same cosine and opposite sines, so outputs k and Prime - k share two sums over half the points.
template <int Prime, class Real>
TEXFFT_DEVICE void odd_butterfly(Complex<Real> (&x)[Prime], const Complex<Real> (&w)[Prime], bool twiddled) {
  constexpr int kHalf = Prime / 2;
  Complex<Real> sums[kHalf + 1];
  Complex<Real> differences[kHalf + 1];
  const Complex<Real> first = x[0];
#pragma unroll
  for (int r = 1; r <= kHalf; ++r) {
    if (twiddled) {
      butterfly(x[r] * w[r], x[Prime - r], w[Prime - r], sums[r], differences[r]);
    } else {
      sums[r] = x[r] + x[Prime - r];
      differences[r] = x[r] - x[Prime - r];
    }
    x[0] = x[0] + sums[r];
  }
#pragma unroll
  for (int k = 1; k <= kHalf; ++k) {
    Complex<Real> cosines = first;
    Complex<Real> sines = differences[1] * fixed_root<Real, Prime>(k).im;
#pragma unroll
    for (int r = 1; r <= kHalf; ++r) {
      const Complex<Real> root = fixed_root<Real, Prime>(k * r);
      cosines = {multiply_add(sums[r].re, root.re, cosines.re), multiply_add(sums[r].im, root.re, cosines.im)};
      if (r == 1) continue;
      sines = {multiply_add(differences[r].re, root.im, sines.re), multiply_add(differences[r].im, root.im, sines.im)};
    }
    x[k] = cosines - quarter_turn(sines);
    x[Prime - k] = cosines + quarter_turn(sines);
  }
}

}  // namespace texfft::detail
