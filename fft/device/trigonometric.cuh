#pragma once

// A cosine or sine transform of n reals x to n reals y, as what it does before and after a Fourier transform. The host
// and the kernels share it. With w(k / m) for exp(-2 j pi k / m), and v for x's even points followed by its odd points
// in reverse:
//
//     type     transform of                                  and then, with z its result
//     I        x, continued evenly to 2 (n - 1) reals        y[k] = Re z[k]
//     II       v                                             y[k] - j y[n - k] = 2 w(k / 4n) z[k]
//     III      w(k / 4n) (x[k] + j x[n - k]), to n reals     y is to z as x is to v
//     IV even  w((4m + 1) / 8n) (x[2m] + j x[n - 1 - 2m])    y[2k] - j y[n - 1 - 2k] = 2 w(k / 2n) z[k]
//     IV odd   w(m / 2n) v[m], with x's odd points negated   y[k] = 2 Re w((2k + 1) / 8n) z[k]
//
// A sine transform of type I continues x oddly, over 2 (n + 1) points. Those of types II and IV are cosine transforms
// of x with its odd points negated, written in reverse. Type III is the other way round.

#include <texfft/fft/device/position.cuh>

namespace texfft::detail {

struct Trigonometry {
  int type;
  bool sine;
  bool orthogonal;
  int length;

  /// Of the Fourier transform.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr Index inner_length() const {
    if (type == 1) return 2 * (Index{length} + (sine ? 1 : -1));
    return type == 4 && length % 2 == 0 ? length / 2 : length;
  }

  /// `phase(i)` is w(i / order), for i below the count.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr Index phase_order() const {
    return Index{length} * (type == 4 && length % 2 == 0 ? 2 : 4);
  }
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr Index phase_count() const {
    return type == 4 && length % 2 != 0 ? 2 * Index{length} : length / 2 + 1;
  }

  /// Element `p` of the Fourier transform's input. `read(i)` is x[i], and `first_phase` is w(1 / 8n).
  template <class Real>
  [[nodiscard]] TEXFFT_HOST_DEVICE Complex<Real> gather(Position p, const auto& read, const auto& phase,
                                                        Complex<Real> first_phase) const {
    const int n = length;
    if (type == 1 && sine) {
      if (p.is(0) || p.is(n + 1)) return {};
      return {p.is_below(n + 1) ? read(p + -1) : -read(2 * n + 1 - p), 0};
    }
    const auto x = [&](Position i) -> Real { return sine && type == 3 ? read(n - 1 - i) : signed_at(i, read(i)); };
    if (type == 1) return {x(p.is_below(n) ? p : 2 * n - 2 - p) * weight<Real>(p.is(0) || p.is(n - 1)), 0};
    if (type == 2) return {x(unshuffled(p)), 0};
    if (type == 3) return phase(p) * Complex<Real>{x(p) * weight<Real>(p.is(0)), p.is(0) ? 0 : x(n - p)};
    if (n % 2 == 0) return phase(p) * first_phase * Complex<Real>{x(2 * p), x(n - 1 - 2 * p)};
    return phase(2 * p) * (p.is_below(half()) ? x(unshuffled(p)) : -x(unshuffled(p)));
  }

  /// Calls `write(i, y[i])` for all that element `k` of the Fourier transform's result gives.
  template <class Real>
  TEXFFT_HOST_DEVICE void scatter(Position k, Complex<Real> z, const auto& write, const auto& phase,
                                  Complex<Real> first_phase) const {
    const int n = length;
    const auto y = [&](Position i, Real value) { write(sine ? n - 1 - i : i, value); };
    if (type == 1 && sine) {
      if (!k.is(0) && k.is_below(n + 1)) write(k + -1, -z.im);
    } else if (type == 1) {
      y(k, z.re * weight<Real>(k.is(0) || k.is(n - 1), true));
    } else if (type == 2) {
      z = phase(k) * z;
      y(k, 2 * z.re * weight<Real>(k.is(0), true));
      if (!k.is(0) && k.is_below(half())) y(n - k, -2 * z.im);
    } else if (type == 3) {
      write(unshuffled(k), signed_at(unshuffled(k), z.re));
    } else if (n % 2 == 0) {
      z = phase(k) * z;
      y(2 * k, 2 * z.re);
      y(n - 1 - 2 * k, -2 * z.im);
    } else {
      y(k, 2 * (phase(k) * first_phase * z).re);
    }
  }

 private:
  /// How many even points x has.
  [[nodiscard]] TEXFFT_HOST_DEVICE int half() const { return (length + 1) / 2; }

  /// The index in x of v[p].
  [[nodiscard]] TEXFFT_HOST_DEVICE Position unshuffled(Position p) const {
    return p.is_below(half()) ? 2 * p : 2 * (length - 1 - p) + 1;
  }

  template <class Real>
  [[nodiscard]] TEXFFT_HOST_DEVICE Real signed_at(Position i, Real value) const {
    return sine && (i.value() & 1) != 0 ? -value : value;
  }

  /// An orthogonal transform multiplies the ends of x by the root of 2, and divides those of y.
  template <class Real>
  [[nodiscard]] TEXFFT_HOST_DEVICE Real weight(bool at_an_end, bool of_y = false) const {
    return orthogonal && at_an_end ? static_cast<Real>(1.4142135623730950488 / (of_y ? 2 : 1)) : Real{1};
  }
};

}  // namespace texfft::detail
