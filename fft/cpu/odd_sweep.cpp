#include <texfft/fft/cpu/odd_sweep.hpp>

// A butterfly of odd radix R works on the pairs x[t] + x[R - t] and x[t] - x[R - t], for 0 < t <= R / 2. With
// w = exp(-2 j pi u t / R), `even` is x[0] plus the sums weighted by Re w, and `odd` is the differences weighted by
// Im w. Then X[u] = even + j odd, and X[R - u] = even - j odd.

namespace texfft::detail::cpu {
namespace {

using OddPrimes = std::integer_sequence<int, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31>;
static_assert(kLargestUnrolled == 31);

template <class Real>
Vector<Real> weighted(const Vector<Real>& value, Real weight) {
  return value * weight;
}

template <class Real>
Pack<Real> weighted(const Pack<Real>& value, Real weight) {
  return {value.re * weight, value.im * weight};
}

/// Takes x[t] from `point(t)`, which gives packs or real vectors. Returns X[0], and calls `emit(u, even, odd)` for
/// 0 < u <= Radix / 2. All points are read before the first call.
template <int Radix, class Real, class Point, class Emit>
auto butterfly(const Complex<Real>* matrix, const Point& point, const Emit& emit) {
  constexpr int half = Radix / 2;
  using Value = decltype(point(0));
  const Value first = point(0);
  Value total = first;
  Value sums[half];
  Value differences[half];
#pragma GCC unroll 6
  for (int t = 0; t < half; ++t) {
    const Value low = point(t + 1);
    const Value high = point(Radix - 1 - t);
    sums[t] = low + high;
    differences[t] = low - high;
    total = total + sums[t];
  }
  for (int u = 1; u <= half; ++u, matrix += half) {
    Value even = first + weighted<Real>(sums[0], matrix[0].re);
    Value odd = weighted<Real>(differences[0], matrix[0].im);
#pragma GCC unroll 14
    for (int t = 1; t < half; ++t) {
      even = even + weighted<Real>(sums[t], matrix[t].re);
      odd = odd + weighted<Real>(differences[t], matrix[t].im);
    }
    emit(u, even, odd);
  }
  return total;
}

/// Part by part, since GCC copies a whole pack in pieces of half a vector.
template <class Point>
void put(Point& place, const Point& value) {
  place.re = value.re;
  place.im = value.im;
}

/// The columns of a sweep that make one transform of Radix done points, which starts at `to`.
template <int Radix, Domain Input, class Real>
struct Block {
  const Pack<Real>* from;
  Pack<Real>* to;
  Index columns;
  Index done;
  const Complex<Real>* matrix;

  void run(const Complex<Real>* twiddles) const {
    if constexpr (Input == Domain::real) {
      run_real_column();
    } else {
      run_column(0, [&](int t) { return at(0, t); });
    }
    for (Index k = 1; k < (Input == Domain::real ? done / 2 + 1 : done); ++k) {
      const Complex<Real>* row = twiddles + (k - 1) * (Radix - 1);
      run_column(k, [&](int t) { return t == 0 ? at(k, 0) : times(at(k, t), row[t - 1]); });
    }
  }

 private:
  [[nodiscard]] Pack<Real> at(Index k, int t) const { return {from[k + t * columns].re, from[k + t * columns].im}; }

  template <class Point>
  void run_column(Index k, const Point& point) const {
    const auto emit = [&](int u, const Pack<Real>& even, const Pack<Real>& odd) {
      put(to[u * done + k], even - quarter_turn(odd));
      if constexpr (Input == Domain::real) {
        put(to[u * done - k], conjugate(even + quarter_turn(odd)));
      } else {
        put(to[(Radix - u) * done + k], even + quarter_turn(odd));
      }
    };
    put(to[k], butterfly<Radix>(matrix, point, emit));
  }

  /// Position 0 of a real line's partial transforms is real.
  void run_real_column() const {
    const auto emit = [&](int u, const Vector<Real>& even, const Vector<Real>& odd) { put(to[u * done], {even, odd}); };
    const auto point = [&](int t) -> Vector<Real> { return from[t * columns].re; };
    put(to[0], {butterfly<Radix>(matrix, point, emit), Vector<Real>{}});
  }
};

}  // namespace

template <class Real>
OddSweep<Real>::OddSweep(int radix, Index done, Index length, Domain domain)
    : done_(done),
      blocks_(length / done / radix),
      matrix_(power_table<Real>(radix, radix / 2, radix / 2)),
      twiddles_(power_table<Real>(radix * done, domain == Domain::real ? done / 2 : done - 1, radix - 1)) {
  const auto offer = [&]<int Radix>(std::integral_constant<int, Radix>) {
    if (radix != Radix) return;
    run_ = domain == Domain::real ? &OddSweep::run_as<Radix, Domain::real> : &OddSweep::run_as<Radix, Domain::complex>;
  };
  [&]<int... Radix>(std::integer_sequence<int, Radix...>) {
    (offer(std::integral_constant<int, Radix>()), ...);
  }(OddPrimes());
}

template <class Real>
template <int Radix, Domain Input>
void OddSweep<Real>::run_as(const Pack<Real>* from, Pack<Real>* to) const {
  vectorised([from, to, done = done_, blocks = blocks_, matrix = matrix_->data(), twiddles = twiddles_->data()] {
    for (Index i = 0; i < blocks; ++i) {
      Block<Radix, Input, Real>{from + i * done, to + i * done * Radix, blocks * done, done, matrix}.run(twiddles);
    }
  });
}

template class OddSweep<float>;
template class OddSweep<double>;

}  // namespace texfft::detail::cpu
