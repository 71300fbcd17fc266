#pragma once

// A point is named by its digits: the axes of the array, a long axis being split into several. A pass transforms one
// digit, and the others number its lines. Digit 0 is the batch.

#include <vector>

#include <texfft/core/types.hpp>

namespace texfft::detail {

/// An extent or a stride. A kernel has a `fixed` one compiled in, and is given any other at run time.
struct Value {
  Index n = 0;
  bool fixed = true;

  friend Value operator*(Value a, Value b) { return {a.n * b.n, a.fixed && b.fixed}; }
  friend bool operator==(Value a, Value b) { return a.n == b.n; }
};

// Each of these two has an entry for every digit.
using Values = std::vector<Value>;
using Weights = std::vector<Index>;

using Digits = std::vector<int>;

/// A place in an array, as `Where` in fft/device/address.cuh: an offset, and a position along the axis that starts
/// there. Both are weighted sums of the digits.
struct Location {
  Values offset;
  Weights position;
  Value stride;  ///< of the position
  Value origin;  ///< added to the offset

  /// A ring adds (unit mod ring_units) ring_stride to the offset.
  Index ring_units = 0;
  Index ring_stride = 0;

  /// How far apart in memory the neighbouring values of each digit are. A broadcast digit counts as the slowest.
  [[nodiscard]] Weights distances() const;
};

/// A location in a table, which has positions alone.
Location at_positions(const Weights& position);

/// The digits of one transformed axis, most significant first in the input.
struct Split {
  Digits digits;
  Shape lengths;
  /// Where the one digit is a whole tile of several axes, their lengths: see `Twiddling` in run_twiddles.cuh.
  Shape packed_axes;

  /// Adds the axis's extra digits to `extents`; its first digit is `digit`.
  static Split of(int digit, const Shape& lengths, Values& extents);

  [[nodiscard]] Split reversed() const;
  /// Of a position in the signal, over `count` digits.
  [[nodiscard]] Weights signal_weights(std::size_t count) const;
  /// Of a frequency: decimation in time reverses the digits.
  [[nodiscard]] Weights frequency_weights(std::size_t count) const;
};

bool contains(const Digits& digits, int digit);

/// `digits` from the smallest weight to the largest.
Digits sorted_by(Digits digits, const Weights& weights);

/// The digit of more than one value that has the smallest weight; `own` in a tie.
int fastest_digit(const Values& extents, int own, const Weights& weights);

Index product_of(const Values& extents, const Digits& digits);

/// Weights that pack `digits` densely, the first fastest. The others get 0.
Values dense_weights(const Values& extents, const Digits& digits);

}  // namespace texfft::detail
