#include <texfft/fft/cpu/odd_sweep.hpp>

#include <texfft/fft/cpu/rader.hpp>

// A butterfly of odd radix R works on the pairs x[t] + x[R - t] and x[t] - x[R - t], for 0 < t <= R / 2. With
// w = exp(-2 j pi u t / R), `even` is x[0] plus the sums weighted by Re w, and `odd` is the differences weighted by
// Im w. Then X[u] = even + j odd, and X[R - u] = even - j odd.

namespace texfft::detail::cpu {
namespace {

using Primes = std::integer_sequence<int, 0, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31>;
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

/// The same for any prime. The real and the imaginary parts of packs are correlated apart.
template <class Real, class Point, class Emit>
auto butterfly(const Rader<Real>& rader, Pack<Real>* scratch, const Point& point, const Emit& emit) {
  using Value = decltype(point(0));
  constexpr bool real = std::is_same_v<Value, Vector<Real>>;
  const int* order = rader.order().data();
  const auto half = static_cast<int>(rader.order().size());
  const int radix = 2 * half + 1;
  const Tile<Real> tile = rader.tile(scratch, real ? 1 : 2);
  Pack<Real>* of_real = tile.group(0);
  Pack<Real>* of_imag = tile.group(1);
  for (int t = 0; t < half; ++t) {
    const Value low = point(order[t]);
    const Value high = point(radix - order[t]);
    if constexpr (real) {
      put(of_real[t], {low + high, low - high});
    } else {
      put(of_real[t], {low.re + high.re, low.re - high.re});
      put(of_imag[t], {low.im + high.im, low.im - high.im});
    }
  }
  rader.correlate(tile);
  const auto result = [&](int t, Vector<Real> Pack<Real>::* part) -> Value {
    if constexpr (real) {
      return of_real[t].*part;
    } else {
      return {of_real[t].*part, of_imag[t].*part};
    }
  };
  const Value first = point(0);
  for (int t = 0; t < half; ++t) {
    const Value odd = weighted<Real>(result(t, &Pack<Real>::im), order[t] <= half ? 1 : -1);
    emit(std::min(order[t], radix - order[t]), first + result(t, &Pack<Real>::re), odd);
  }
  return first + result(half, &Pack<Real>::re);
}

/// The columns of a sweep that make one transform of `radix` done points, which starts at `to`.
template <Domain Input, class Real, class Butterfly>
struct Block {
  const Pack<Real>* from;
  Pack<Real>* to;
  Index columns;
  Index done;
  int radix;
  Butterfly butterfly;

  void run(const Complex<Real>* twiddles) const {
    if constexpr (Input == Domain::real) {
      run_real_column();
    } else {
      run_column(0, [&](int t) { return at(0, t); });
    }
    for (Index k = 1; k < (Input == Domain::real ? done / 2 + 1 : done); ++k) {
      const Complex<Real>* row = twiddles + (k - 1) * (radix - 1);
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
        put(to[(radix - u) * done + k], even + quarter_turn(odd));
      }
    };
    put(to[k], butterfly(point, emit));
  }

  /// Position 0 of a real line's partial transforms is real.
  void run_real_column() const {
    const auto emit = [&](int u, const Vector<Real>& even, const Vector<Real>& odd) { put(to[u * done], {even, odd}); };
    const auto point = [&](int t) -> Vector<Real> { return from[t * columns].re; };
    put(to[0], {butterfly(point, emit), Vector<Real>{}});
  }
};

}  // namespace

template <class Real>
OddSweep<Real>::OddSweep(int radix, Index done, Index length, Domain domain)
    : radix_(radix),
      done_(done),
      blocks_(length / done / radix),
      twiddles_(power_table<Real>(radix * done, domain == Domain::real ? done / 2 : done - 1, radix - 1)) {
  if (radix > kLargestUnrolled) {
    rader_ = std::make_shared<Rader<Real>>(radix);
  } else {
    matrix_ = power_table<Real>(radix, radix / 2, radix / 2);
  }
  const auto offer = [&]<int Radix>(std::integral_constant<int, Radix>) {
    if (Radix != (rader_ ? 0 : radix)) return;
    run_ = domain == Domain::real ? &OddSweep::run_as<Radix, Domain::real> : &OddSweep::run_as<Radix, Domain::complex>;
  };
  [&]<int... Radix>(std::integer_sequence<int, Radix...>) {
    (offer(std::integral_constant<int, Radix>()), ...);
  }(Primes());
}

template <class Real>
Index OddSweep<Real>::scratch_packs() const {
  return rader_ ? rader_->tile(nullptr, 2).size() : 0;
}

template <class Real>
template <int Radix, Domain Input>
void OddSweep<Real>::run_as(const Pack<Real>* from, Pack<Real>* to, Pack<Real>* scratch) const {
  const auto any_butterfly = [=, matrix = matrix_.data(), rader = rader_.get()](const auto& point, const auto& emit) {
    if constexpr (Radix == 0) {
      return butterfly(*rader, scratch, point, emit);
    } else {
      return butterfly<Radix>(matrix, point, emit);
    }
  };
  vectorised([=, given = radix_, done = done_, blocks = blocks_, twiddles = twiddles_.data()] {
    const int radix = Radix == 0 ? given : Radix;
    for (Index i = 0; i < blocks; ++i) {
      const Block<Input, Real, decltype(any_butterfly)> block = {
          from + i * done, to + i * done * radix, blocks * done, done, radix, any_butterfly};
      block.run(twiddles);
    }
  });
}

template class OddSweep<float>;
template class OddSweep<double>;

}  // namespace texfft::detail::cpu
