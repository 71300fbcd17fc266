#pragma once

#include <texfft/fft/cpu/lanes.hpp>
#include <texfft/fft/cpu/scheme.hpp>
#include <texfft/fft/cpu/tables.hpp>

namespace texfft::detail::cpu {

/// A vector that mixes with plain numbers, as the formulas of `Trigonometry` need.
template <class Real>
struct Lanes {
  Vector<Real> values;

  Lanes(Real value = 0) : values(value * (Vector<Real>{} + 1)) {}
  Lanes(const Vector<Real>& given) : values(given) {}
  explicit operator Vector<Real>() const { return values; }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return a.values + b.values; }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return a.values - b.values; }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return a.values * b.values; }
  friend Lanes operator-(const Lanes& a) { return -a.values; }
};

/// What a cosine or sine transform does before and after its Fourier transform, whose points' parts lie in `parts`.
/// `Part` is a Real for one line, or a Vector for a group of them.
template <class Real>
class Cosines {
 public:
  Cosines(const Step& step, const Scheme& scheme)
      : what_(*step.to.port.trigonometry()),
        kind_(step.kind),
        length_(step.length),
        real_stride_(scheme.paired ? 1 : 2),
        phases_(what_.phase_order(), what_.type == 1 ? 0 : what_.phase_count()),
        first_phase_(root_of<Real>(1, 8 * Index{what_.length})) {}

  /// The elements that the Fourier transform takes, and those that it gives.
  [[nodiscard]] Index inputs() const { return kind_ == Kind::complex_to_real ? length_ / 2 + 1 : length_; }
  [[nodiscard]] Index outputs() const { return kind_ == Kind::real_to_complex ? length_ / 2 + 1 : length_; }

  /// Makes the inputs from `begin` to `end`. `read(i)` is x[i].
  template <class Part>
  void gather(Part* parts, Index begin, Index end, const auto& read) const {
    const auto x = [=](Position i) -> Value<Part> { return read(i.value()); };
    const auto first_phase = spread<Part>(first_phase_);
    each(begin, end, [=, this](const Trigonometry& what, int p) {
      const auto z = what.gather({p, 0}, x, phase<Part>(), first_phase);
      if (what.type <= 2) {
        parts[p * real_stride_] = static_cast<Part>(z.re);
      } else {
        parts[2 * Index{p}] = static_cast<Part>(z.re);
        parts[2 * Index{p} + 1] = static_cast<Part>(z.im);
      }
    });
  }

  /// Calls `write(i, y[i])` for all that the outputs from `begin` to `end` give.
  template <class Part>
  void scatter(const Part* parts, Index begin, Index end, const auto& write) const {
    const auto y = [=](Position i, const Value<Part>& value) { write(i.value(), static_cast<Part>(value)); };
    const auto first_phase = spread<Part>(first_phase_);
    each(begin, end, [=, this](const Trigonometry& what, int k) {
      const Part* z = parts + k * (what.type == 3 ? real_stride_ : 2);
      what.scatter({k, 0}, Complex<Value<Part>>{z[0], what.type == 3 ? Part{} : z[1]}, y, phase<Part>(), first_phase);
    });
  }

 private:
  template <class Part>
  using Value = std::conditional_t<std::is_same_v<Part, Real>, Real, Lanes<Real>>;

  /// Has a loop for each type, in which the type is a constant.
  void each(Index begin, Index end, const auto& function) const {
#pragma GCC unroll 4
    for (int type = 1; type <= 4; ++type) {
      if (type != what_.type) continue;
      const Trigonometry what = {type, what_.sine, what_.orthogonal, what_.length};
      for (Index i = begin; i < end; ++i) function(what, static_cast<int>(i));
    }
  }

  template <class Part>
  static Complex<Value<Part>> spread(Complex<Real> z) {
    return {z.re, z.im};
  }

  template <class Part>
  [[nodiscard]] auto phase() const {
    return [this](Position i) { return spread<Part>(phases_(i.value())); };
  }

  Trigonometry what_;
  Kind kind_;
  Index length_;
  Index real_stride_;  ///< paired reals fill both parts of a point
  Roots<Real> phases_;
  Complex<Real> first_phase_;
};

}  // namespace texfft::detail::cpu
