#include <texfft/fft/cpu/tables.hpp>

#include <algorithm>
#include <array>
#include <numbers>

#include <texfft/core/integers.hpp>
#include <texfft/lut/device/staged.cuh>

namespace texfft::detail::cpu {
namespace {

constexpr Index kAnchors = 1024;

/// A root of unity as the nearest doubles, and what they miss.
struct Anchor {
  Complex<double> high;
  Complex<double> low;
};

/// Entry i is exp(-2 j pi i / kAnchors).
std::array<Anchor, kAnchors> make_anchors() {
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

/// Entry i is exp(-2 j pi i step / order).
template <class Real>
Table<Real> root_table(Index order, Index step, Index size) {
  Table<Real> table(size);
  for (Index i = 0; i < size; ++i) table[i] = root_of<Real>(i * step, order);
  return table;
}

}  // namespace

// The root is the nearest anchor times exp(j x). Since |x| < 2^-8, errors in exp(j x) - 1 hardly reach the result.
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

template <class Real>
Table<Real> staged_table(int stages) {
  Table<Real> table(power_of_two(stages));
  for (Index span = 1; span < std::ssize(table); span *= 2) {
    for (Index i = 0; i < span; ++i)
      table[span + i] = i % 2 == 0 && span > 1 ? table[(span + i) / 2] : root_of<Real>(i, 2 * span);
  }
  return table;
}

template <class Real>
Table<Real> power_table(Index order, Index rows, Index columns) {
  Table<Real> table(rows * columns);
  for (Index k = 1; k <= rows; ++k) {
    for (Index t = 1; t <= columns; ++t) table[(k - 1) * columns + t - 1] = root_of<Real>(k * t, order);
  }
  return table;
}

template <class Real>
Roots<Real>::Roots(Index order, Index count, Index step)
    : fine_bits_(std::max(kTwiddleColumnBits, ceil_log2(count) / 2)),
      fine_(root_table<Real>(order, step, std::min(count, power_of_two(fine_bits_)))),
      coarse_(root_table<Real>(order, step << fine_bits_, ceil_div(count, power_of_two(fine_bits_)))) {}

template Complex<float> root_of(Index, Index);
template Complex<double> root_of(Index, Index);
template Table<float> staged_table(int);
template Table<double> staged_table(int);
template Table<float> power_table(Index, Index, Index);
template Table<double> power_table(Index, Index, Index);
template class Roots<float>;
template class Roots<double>;

}  // namespace texfft::detail::cpu
