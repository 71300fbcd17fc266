#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

#include <texfft/core/elements.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/lut/device/staged.cuh>

/// Twiddles in host memory, for float and double.
namespace texfft::detail::cpu {

template <class Real>
using Table = std::vector<Complex<Real>>;

inline constexpr Index kAnchors = 1024;

/// A root of unity as the nearest doubles, and what they miss.
struct Anchor {
  Complex<double> high;
  Complex<double> low;
};

/// Entry i is exp(-2 j pi i / kAnchors).
inline std::array<Anchor, kAnchors> make_anchors() {
  std::array<Anchor, kAnchors> anchors;
  for (Index i = 0; i < kAnchors / 4; ++i) {
    const long double angle = -2 * std::numbers::pi_v<long double> * i / kAnchors;
    const Complex<long double> exact = {std::cos(angle), std::sin(angle)};
    const auto high = converted<Complex<double>>(exact);
    anchors[i] = {high, converted<Complex<double>>(exact - converted<Complex<long double>>(high))};
    for (Index turned = i + kAnchors / 4; turned < kAnchors; turned += kAnchors / 4) {
      const Anchor& before = anchors[turned - kAnchors / 4];
      anchors[turned] = {quarter_turn(before.high), quarter_turn(before.low)};
    }
  }
  return anchors;
}

/// exp(-2 j pi exponent / order), rounded once from a value good to 2^-59. It is far quicker than `exact_turn`.
///
/// The root is the nearest anchor times exp(j x). Since |x| < 2^-8, errors in exp(j x) - 1 hardly reach the result.
template <class Real>
Complex<Real> root_of(Index exponent, Index order) {
  static const std::array<Anchor, kAnchors> anchors = make_anchors();
  const double unit = 1 / static_cast<double>(order);
  const Index scaled = (exponent < order ? exponent : exponent % order) * kAnchors;
  const auto nearest = static_cast<Index>(static_cast<double>(2 * scaled + order) * unit / 2);
  const double x = static_cast<double>(nearest * order - scaled) * unit * (2 * std::numbers::pi / kAnchors);
  const double square = x * x;
  const Complex<double> change = {square * (-1.0 / 2 + square * (1.0 / 24 - square * (1.0 / 720))),
                                  x + x * square * (-1.0 / 6 + square * (1.0 / 120))};
  const auto& [high, low] = anchors[nearest % kAnchors];
  return converted<Complex<Real>>(high + (low + high * change));
}

/// Each entry over `divisor`.
template <class Real>
Table<Real> rounded(const Table<double>& exact, Index divisor) {
  auto table = host_vector<Complex<Real>>(std::ssize(exact));
  for (std::size_t i = 0; i < exact.size(); ++i) {
    table[i] = converted<Complex<Real>>(
        Complex<double>{exact[i].re / static_cast<double>(divisor), exact[i].im / static_cast<double>(divisor)});
  }
  return table;
}

/// The staged layout with whole rows: entry 2^s + i is W(s, i), for s < stages.
template <class Real>
Table<Real> staged_table(int stages) {
  Table<Real> table(power_of_two(stages));
  for (Index span = 1; span < std::ssize(table); span *= 2) {
    for (Index i = 0; i < span; ++i)
      table[span + i] = i % 2 == 0 && span > 1 ? table[(span + i) / 2] : root_of<Real>(i, 2 * span);
  }
  return table;
}

/// Entry (k - 1) columns + t - 1 is exp(-2 j pi k t / order), for k from 1 to `rows` and t from 1 to `columns`.
template <class Real>
Table<Real> power_table(Index order, Index rows, Index columns) {
  Table<Real> table(rows * columns);
  for (Index k = 1; k <= rows; ++k) {
    for (Index t = 1; t <= columns; ++t) table[(k - 1) * columns + t - 1] = root_of<Real>(k * t, order);
  }
  return table;
}

/// Entry i is exp(-2 j pi i step / order).
template <class Real>
Table<Real> root_table(Index order, Index step, Index size) {
  Table<Real> table(size);
  for (Index i = 0; i < size; ++i) table[i] = root_of<Real>(i * step, order);
  return table;
}

/// exp(-2 j pi e step / order) for e < count, as the product of two entries of tables of about sqrt(count).
template <class Real>
class Roots {
 public:
  Roots(Index order, Index count, Index step = 1)
      : fine_bits_(std::max(kTwiddleColumnBits, ceil_log2(count) / 2)),
        fine_(root_table<Real>(order, step, std::min(count, power_of_two(fine_bits_)))),
        coarse_(root_table<Real>(order, step << fine_bits_, ceil_div(count, power_of_two(fine_bits_)))) {}

  Complex<Real> operator()(Index e) const { return coarse(e) * fine(e); }

  /// The two factors. `fine(e)` is followed in memory by `fine(e + 1)` up to the next multiple of kTwiddleColumns.
  [[nodiscard]] Complex<Real> coarse(Index e) const { return coarse_[e >> fine_bits_]; }
  [[nodiscard]] const Complex<Real>& fine(Index e) const { return fine_[e & ((Index{1} << fine_bits_) - 1)]; }

 private:
  int fine_bits_;
  Table<Real> fine_;
  Table<Real> coarse_;
};

}  // namespace texfft::detail::cpu
