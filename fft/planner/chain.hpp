#pragma once

// The planner's picture of a computation, before it is cut into launches.
//
// A point is named by its digits: the axes of the array, a long axis being split into several. A pass transforms one
// digit, and the others number its lines. Digit 0 is the batch.

#include <optional>
#include <string>
#include <vector>

#include <texfft/core/types.hpp>
#include <texfft/fft/device/arguments.cuh>

namespace texfft::detail {

/// One for each digit.
using Weights = std::vector<Index>;

/// The host's side of `Where` in fft/device/address.cuh: offset and position are weighted sums of the digits.
struct Location {
  Weights offset;
  Weights position;
  Index stride = 0;  ///< of the position
  Index origin = 0;  ///< added to the offset

  /// A ring adds (unit mod ring_units) ring_stride to the offset.
  Index ring_units = 0;
  Index ring_stride = 0;

  /// How far apart in memory the neighbouring values of each digit are. A broadcast digit counts as the slowest.
  [[nodiscard]] Weights distances() const;
};

/// A device policy: `name<Where, arguments>`, or just `name` without a location.
struct Policy {
  std::string name;
  std::optional<Location> location;
  std::string arguments;
  bool rereads = false;  ///< a load that reads its input more than once
};

inline const std::string kTransform = "Transform";

struct Pass {
  Shape extents;
  int digit = 0;
  /// Left out between two passes, they become scratch or shared memory. Each gets a `Cache` as its last argument.
  std::optional<Policy> load;
  std::vector<Policy> body;
  std::optional<Policy> store;
  Slot scratch = Slot::scratch;  ///< where a store that was left out goes
  Index mirror_half = 0;         ///< for a store that untangles: see MirroredLines

  [[nodiscard]] int stages() const;
};

struct Chain {
  std::vector<Pass> passes;
  /// Scratch is dense, with its digits in the order of these weights.
  Weights order;
  int table_stages = 1;
};

/// The digits of one transformed axis, most significant first in the input.
struct Split {
  std::vector<int> digits;
  std::vector<int> bits;
  /// Where the one digit is a whole tile of several axes, their bits: see `AxisStarts` in fft/device/thread_fft.cuh.
  std::vector<int> packed_axes;

  /// Adds the axis's extra digits to `extents`; its first digit is `digit`.
  static Split of(int digit, const std::vector<int>& bits, Shape& extents);

  [[nodiscard]] int total_bits() const;
  /// Of a position in the signal, over `count` digits.
  [[nodiscard]] Weights signal_weights(std::size_t count) const;
  /// Of a frequency: decimation in time reverses the digits.
  [[nodiscard]] Weights frequency_weights(std::size_t count) const;
};

/// "Axis<Slot::input, stride, extent>"; without an extent, an axis whose end no point passes.
std::string axis_type(Slot slot, Index stride, std::optional<Index> extent = {});

/// A pass for each digit, with only its stages: from signal to frequencies.
std::vector<Pass> forward_passes(const Shape& extents, const std::vector<Split>& axes);

/// The same transform on data in the order that `forward_passes` leaves, so that nothing is reordered between the two.
/// It takes the digits last to first, and ends in the signal's order.
std::vector<Pass> returning_passes(const Shape& extents, const std::vector<Split>& axes);

/// Forward, times `spectrum`, conjugated, and forward again: the conjugate of the convolution, not yet divided by the
/// number of points. The two middle passes are one.
std::vector<Pass> round_trip(const Shape& extents, const std::vector<Split>& axes, const Policy& spectrum);

/// How a round trip's spectrum is best stored, so that the middle pass reads it in order. That pass lies along its
/// lines when it loads from memory, and across them after a handover.
Weights spectrum_weights(std::size_t count, const std::vector<Split>& axes, bool handed_over);

}  // namespace texfft::detail
