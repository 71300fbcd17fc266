#pragma once

#include <memory>
#include <vector>

#include <texfft/core/device/complex.cuh>

/// Twiddles in host memory, for float and double: the values that fill the GPU's textures. Plans share them.
namespace texfft::detail::cpu {

template <class Real>
using Table = std::shared_ptr<const std::vector<Complex<Real>>>;

/// The staged layout with whole rows: entry 2^s + i is W(s, i), for s < stages.
template <class Real>
Table<Real> staged_table(int stages);

/// Entry (k - 1) columns + t - 1 is exp(-2 j pi k t / order), for k from 1 to `rows` and t from 1 to `columns`.
template <class Real>
Table<Real> power_table(Index order, Index rows, Index columns);

/// exp(-2 j pi e / order) for e < count, as the product of two entries of tables of about sqrt(count).
template <class Real>
class Roots {
 public:
  Roots(Index order, Index count);

  Complex<Real> operator()(Index e) const { return coarse(e) * fine(e); }

  /// The two factors. `fine(e)` is followed in memory by `fine(e + 1)` up to the next multiple of kTwiddleColumns.
  [[nodiscard]] Complex<Real> coarse(Index e) const { return (*coarse_)[e >> fine_bits_]; }
  [[nodiscard]] const Complex<Real>& fine(Index e) const { return (*fine_)[e & ((Index{1} << fine_bits_) - 1)]; }

 private:
  int fine_bits_;
  Table<Real> fine_;
  Table<Real> coarse_;
};

}  // namespace texfft::detail::cpu
