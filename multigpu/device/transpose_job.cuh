#pragma once

// The arithmetic of a `Transpose` stage (multigpu/stages.hpp), for the CPU and the kernel alike.

#include <texfft/core/device/integers.cuh>

namespace texfft::detail::multi {

/// The matrix is transposed in squares of this side.
inline constexpr int kTransposeSide = 32;
inline constexpr int kTransposeThreads = 128;

/// The rows that one sharer takes.
struct Taker {
  Index first;
  Index count;
};

struct TransposeJob {
  /// Root m of the whole length is `high[m >> low_bits] * low[m % 2^low_bits]`.
  const Complex<double>* low;
  const Complex<double>* high;
  const Taker* takers;  ///< of each row
  Index height;
  Index first;  ///< the number of the first column in the whole matrix
  Index count;  ///< of the columns
  int low_bits;
  int inverse;

  TEXFFT_HOST_DEVICE Complex<double> root(Index m) const {
    const Complex<double> product = high[m >> low_bits] * low[m & (power_of_two(low_bits) - 1)];
    return inverse != 0 ? conjugate(product) : product;
  }

  /// Where a point goes in the output, given the taker of its row.
  TEXFFT_HOST_DEVICE Index place(Taker taker, Index row, Index column) const {
    return taker.first * count + column * taker.count + (row - taker.first);
  }

  /// Calls `visit(column, twiddle)` for every `step`-th column of `row` from `begin` to `end`. In single precision each
  /// twiddle is the one before it times a root, which in double loses nothing and spares the tables.
  template <class Real, class Visit>
  TEXFFT_HOST_DEVICE void twiddles(Index row, Index begin, Index end, int step, Visit visit) const {
    if (begin >= end) return;
    const Complex<double> ratio = root(row * step);
    Complex<double> twiddle = root(row * (first + begin));
    for (Index column = begin; column < end; column += step) {
      if constexpr (sizeof(Real) == sizeof(double)) twiddle = root(row * (first + column));
      visit(column, Complex<Real>{static_cast<Real>(twiddle.re), static_cast<Real>(twiddle.im)});
      twiddle = twiddle * ratio;
    }
  }
};

}  // namespace texfft::detail::multi
