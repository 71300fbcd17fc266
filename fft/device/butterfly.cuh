#pragma once

#include <texfft/core/device/hardware.cuh>
#include <texfft/core/device/integers.cuh>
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

template <class Real>
TEXFFT_DEVICE Complex<Real> plus_product(Complex<Real> a, Real factor, Complex<Real> b) {
  return {multiply_add(factor, b.re, a.re), multiply_add(factor, b.im, a.im)};
}

/// (a + w b, a - w b) in six fused multiply-adds: the difference is 2 a minus the sum.
template <class Real>
TEXFFT_DEVICE void butterfly(Complex<Real> a, Complex<Real> b, Complex<Real> w, Complex<Real>& sum,
                             Complex<Real>& difference) {
  sum = plus_product(a, w, b);
  difference.re = multiply_add(Real{2}, a.re, -sum.re);
  difference.im = multiply_add(Real{2}, a.im, -sum.im);
}

/// The same for a constant w, in as many operations. With w = c (1 + j t), the two share b + j t b, and neither
/// inherits the other's rounding. The larger part of w is taken for c.
template <class Real>
TEXFFT_DEVICE void fixed_butterfly(Complex<Real> a, Complex<Real> b, Complex<Real> w, Complex<Real>& sum,
                                   Complex<Real>& difference) {
  if (w.re * w.re < w.im * w.im) {
    w = quarter_turn(w);
    b = {-b.im, b.re};
  }
  const Complex<Real> shared = plus_product(b, -w.im / w.re, quarter_turn(b));
  sum = plus_product(a, w.re, shared);
  difference = plus_product(a, -w.re, shared);
}

/// The order in which output k of an odd butterfly sums its terms r. The smallest come first, which keeps the partial
/// sums small, and so their rounding errors: where 2 k r is i or -i modulo Prime, the sine grows with i and the cosine
/// shrinks. Above 13 all sums take the order of r, which frees each term's registers early. Else 17 would spill.
template <int Prime>
class TermOrder {
 public:
  TEXFFT_HOST_DEVICE constexpr TermOrder() {
    for (int k = 1; kSorted && k <= Prime / 2; ++k) {
      while (2 * k * inverses_[k] % Prime != 1) ++inverses_[k];
    }
  }

  [[nodiscard]] TEXFFT_DEVICE int of_sines(int k, int i) const {
    return kSorted ? lesser(i * inverses_[k] % Prime, Prime - i * inverses_[k] % Prime) : i;
  }
  [[nodiscard]] TEXFFT_DEVICE int of_cosines(int k, int i) const {
    return kSorted ? of_sines(k, Prime / 2 + 1 - i) : i;
  }

 private:
  static constexpr bool kSorted = Prime <= 13;
  int inverses_[Prime / 2 + 1] = {};  ///< of 2 k
};

/// The transform of an odd prime number of points, in place; if `twiddled`, of each x[r] w[r]. Points r and Prime - r
/// meet the same cosine and opposite sines, so outputs k and Prime - k share two sums over half the points.
/// `Reals` have no imaginary parts, which leaves half of those sums unused.
template <bool Reals, int Prime, class Real>
TEXFFT_DEVICE void odd_butterfly(Complex<Real> (&x)[Prime], const Complex<Real> (&w)[Prime], bool twiddled) {
  constexpr int kHalf = Prime / 2;
  constexpr TermOrder<Prime> kOrder;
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
    Complex<Real> sines = differences[kOrder.of_sines(k, 1)] * fixed_root<Real, Prime>(k * kOrder.of_sines(k, 1)).im;
#pragma unroll
    for (int i = 1; i <= kHalf; ++i) {
      const int c = kOrder.of_cosines(k, i);
      const int s = kOrder.of_sines(k, i);
      cosines = plus_product(cosines, fixed_root<Real, Prime>(k * c).re, sums[c]);
      if (i > 1) sines = plus_product(sines, fixed_root<Real, Prime>(k * s).im, differences[s]);
    }
    x[k] = Reals ? Complex<Real>{cosines.re, sines.re} : cosines - quarter_turn(sines);
    x[Prime - k] = Reals ? conjugate(x[k]) : cosines + quarter_turn(sines);
  }
  if constexpr (Reals) x[0].im = 0;
}

}  // namespace texfft::detail
