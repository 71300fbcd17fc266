#pragma once

#include <optional>

#include <texfft/fft/cpu/chirp.hpp>
#include <texfft/fft/cpu/cosines.hpp>
#include <texfft/fft/cpu/lanes.hpp>
#include <texfft/fft/cpu/scheme.hpp>
#include <texfft/fft/cpu/tables.hpp>

namespace texfft::detail::cpu {

/// Links M paired points to a spectrum of 2 M. With a = x[k], b = x[M - k] and w = exp(-j pi k / M), `sign` 1 turns
/// the pairs' transform into twice the spectrum, and -1 turns a spectrum into the points whose transform is the pairs.
template <class Point, class Twiddle, class Real>
void mix_mirrored(Point& a, Point& b, const Twiddle& w, Real sign) {
  const Point sum = a + conjugate(b);
  const Point difference = quarter_turn(a - conjugate(b));
  const Point turned = times(difference, Twiddle{w.re * sign, w.im * sign});
  a = sum + turned;
  b = conjugate(sum - turned);
}

/// How a step of any kind and length comes from transforms that the butterflies can do, as its `Scheme` says.
///
/// It works on `Points`, which hold one line or many, with room for `transformed` + 1 points, and offer:
/// - `load()` and `store()`, or for a cosine or sine transform `gather(cosines)` and `scatter(cosines)`;
/// - `each(count, f)`, which calls `f(x, n)` for n < count on the points `x` of every line;
/// - `mix(half, roots, sign)`, which calls `mix_mirrored` for 0 <= k <= half / 2;
/// - `transform()`, and `transform_and_store()`.
template <class Real>
class Recipe {
 public:
  Recipe(const Step& step, const Scheme& scheme, int threads)
      : kind_(step.kind), real_(scheme.domain == Domain::real), length_(scheme.points) {
    if (scheme.paired) roots_.emplace(step.length, length_ / 2 + 1);
    if (scheme.bluestein()) chirp_.emplace(length_, outputs(), scheme.transformed, threads);
    if (step.to.port.trigonometry() != nullptr) cosines_.emplace(step, scheme);
  }

  /// Paired `real_to_complex` stores twice the spectrum.
  template <class Points>
  void apply(Points& points) const {
    cosines_ ? points.gather(*cosines_) : points.load();
    if (kind_ == Kind::complex_to_real) real_ ? spread_hartley(points, 1) : unfold_spectrum(points);
    if (!chirp_ && !cosines_ && !real_ && kind_ != Kind::real_to_complex) return points.transform_and_store();
    chirp_ ? convolve_with_chirp(points) : points.transform();
    if (kind_ == Kind::complex_to_real && real_) spread_hartley(points, -1);
    if (kind_ == Kind::real_to_complex) finish_spectrum(points);
    cosines_ ? points.scatter(*cosines_) : points.store();
  }

 private:
  [[nodiscard]] Index outputs() const { return real_ ? length_ / 2 + 1 : length_; }

  template <class Points>
  void unfold_spectrum(Points& points) const {
    points.each(1, [length = length_](auto* x, Index) { x[0].im = x[length].im = decltype(x->im){}; });
    points.mix(length_, *roots_, -1);
  }

  template <class Points>
  void finish_spectrum(Points& points) const {
    if (real_) return points.each(1, [](auto* x, Index) { x[0].im = decltype(x->im){}; });
    points.each(1, [length = length_](auto* x, Index) { x[length] = x[0]; });
    points.mix(length_, *roots_, 1);
  }

  /// A Hermitian sequence X is the transform of reals, and so can be transformed as reals. With h = Re X + Im X, and H
  /// its transform, the transform of X is Re H - Im H. Both X and H have their upper halves as conjugates of the lower.
  template <class Points>
  void spread_hartley(Points& points, Real sign) const {
    points.each(length_ / 2, [length = length_, sign](auto* x, Index k) {
      x[length - 1 - k].re = x[k + 1].re - x[k + 1].im * sign;
      x[k + 1].re += x[k + 1].im * sign;
    });
  }

  /// Bluestein's method. The second transform is an inverse one, through conjugation on both sides.
  template <class Points>
  void convolve_with_chirp(Points& points) const {
    const Complex<Real>* chirp = chirp_->values.data();
    const Complex<Real>* spectrum = chirp_->spectrum.data();
    const Index padded = std::ssize(chirp_->spectrum);
    if (real_) {
      points.each(length_, [=](auto* x, Index n) { x[n] = {x[n].re * chirp[n].re, x[n].re * chirp[n].im}; });
    } else {
      points.each(length_, [=](auto* x, Index n) { x[n] = times(x[n], chirp[n]); });
    }
    points.each(padded - length_,
                [length = length_](auto* x, Index n) { x[length + n].re = x[length + n].im = decltype(x->im){}; });
    points.transform();
    points.each(padded, [=](auto* x, Index k) { x[k] = conjugate(times(x[k], spectrum[k])); });
    points.transform();
    points.each(outputs(), [=](auto* x, Index k) { x[k] = times(conjugate(x[k]), chirp[k]); });
  }

  Kind kind_;
  bool real_;  ///< as `Scheme::domain` says
  Index length_;
  std::optional<Roots<Real>> roots_;  ///< if paired
  std::optional<Chirp<Real>> chirp_;  ///< if by Bluestein's method
  std::optional<Cosines<Real>> cosines_;
};

}  // namespace texfft::detail::cpu
