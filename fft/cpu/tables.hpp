#pragma once

#include <vector>

#include <texfft/core/elements.hpp>
#include <texfft/fft/cpu/memory.hpp>

/// Twiddles in host memory, for float and double.
namespace texfft::detail::cpu {

template <class Real>
using Table = std::vector<Complex<Real>>;

/// exp(-2 j pi exponent / order), rounded once from a value good to 2^-59. It is far quicker than `exact_turn`.
template <class Real>
Complex<Real> root_of(Index exponent, Index order);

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
Table<Real> staged_table(int stages);

/// Entry (k - 1) columns + t - 1 is exp(-2 j pi k t / order), for k from 1 to `rows` and t from 1 to `columns`.
template <class Real>
Table<Real> power_table(Index order, Index rows, Index columns);

/// exp(-2 j pi e step / order) for e < count, as the product of two entries of tables of about sqrt(count).
template <class Real>
class Roots {
 public:
  Roots(Index order, Index count, Index step = 1);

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
