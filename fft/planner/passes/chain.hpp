#pragma once

// A computation as a chain of passes, before it is cut into launches. Each policy here stands for one of fft/device/,
// and fft/codegen/render.cpp writes it out as that.

#include <algorithm>
#include <optional>
#include <string_view>
#include <variant>

#include <texfft/fft/device/arguments.cuh>
#include <texfft/fft/planner/passes/digits.hpp>
#include <texfft/fft/planner/passes/ports.hpp>

namespace texfft::detail {

/// A policy of a convolution or of frames, which the kernels know as `name<Where, parameter<arguments...>>`.
struct Foreign {
  std::string_view name;
  std::string_view parameter;
  Shape arguments;
  bool needs_uniform_tile = true;                ///< see TileShape::uniform
  std::optional<UserCode> hook;                  ///< that a convolution's load or store calls
  ElementFormat format = ElementFormat::native;  ///< of its array
};

/// The end of an axis, which is given at run time and is at `most` so far.
struct Bound {
  Index extent;
  Index most;
};

/// The elements that a transform of `points` needs in an array of that format.
inline Index elements_in(Format format, Index points) {
  if (format == Format::pairs) return 2 * points;
  if (format == Format::half_spectrum) return points + 1;
  return format == Format::hermitian ? points / 2 + 1 : points;
}

/// An adaptor, with its `index_sums`. The `stride` of each weighs the position along the pass's axis.
struct Adapted {
  Adaptor adaptor;
  std::vector<Location> sums;
};

/// A pass's load or store.
struct Transfer {
  Format format = Format::points;
  Slot slot = Slot::scratch;
  Location location;
  std::optional<Bound> bound;
  Foreign foreign;

  // Of the real formats.
  Index length = 0;        ///< of the step's complex transform
  Index chirp_most = 0;    ///< above 0 if that goes by Bluestein's algorithm: the longest with the same padded length
  Index period = 0;        ///< the length of the step's first pass
  bool outermost = false;  ///< it also does what `Pointwise::orient` or `scale` would
  bool aliased = false;    ///< the step may overwrite what it loads here

  // Set as the pass joins a launch.
  Cache cache = Cache::ordinary;
  bool coalesced = false;
  Index buffered = 0;  ///< the elements of a row, if it is coalesced as fft/device/buffered.cuh does it
  bool dense = false;  ///< the lines lie end to end, each a plain run of its points or buffered elements

  // See `Port`.
  std::optional<ElementType> stored;
  std::vector<Adapted> adaptors;
  Index sums = 0;  ///< how many a line keeps in shared memory from turn to turn
  bool complex_sums = false;

  [[nodiscard]] const Trigonometry* trigonometry() const {
    return adaptors.empty() ? nullptr : std::get_if<Trigonometry>(&adaptors.back().adaptor);
  }
  /// Whether, as a store, it would fill each sector in several goes.
  [[nodiscard]] bool scatters() const { return trigonometry() != nullptr && trigonometry()->type > 2; }
};

/// The pass's butterflies. The position of a line is the outer index that earlier passes of the axis give it.
struct Butterflies {
  Index outer_points = 1;    ///< that those passes have done
  unsigned axis_starts = 0;  ///< see `Twiddling` in fft/device/run_twiddles.cuh
  bool binary = true;        ///< the axis is a power of two, so the twiddle source's own table serves it
};

/// Multiplies by the table in `slot`.
struct Product {
  Slot slot;
  Index chirp_most = 0;  ///< as in Transfer, if the table ends at the chirp's length
};

/// Applies functions to the spectrum between two transforms: see fft/device/operate.cuh.
struct OnSpectrum {
  std::vector<Adapted> functions;
  Kind kind = Kind::complex;  ///< of the first transform. The line of a real one holds pairs.
};

enum class Pointwise { conjugate, orient, scale, add_parts };

/// What a pass does between its load and its store. A pointwise policy has an empty location.
struct Policy {
  std::variant<Butterflies, Product, Pointwise, Foreign, OnSpectrum> action;
  Location location;
};

struct Pass {
  Values extents;
  int digit = 0;
  /// Left out between two passes, they become scratch or shared memory.
  std::optional<Transfer> load;
  std::vector<Policy> body;
  std::optional<Transfer> store;
  Slot scratch = Slot::scratch;  ///< where a store that was left out goes
  bool real = false;             ///< its lines are real and of odd length, and it keeps half of their spectra

  [[nodiscard]] Index length() const { return extents[digit].n; }
  [[nodiscard]] Values extents_after() const;
  /// How many policies of its body are an `Action` for which `holds` is true.
  template <class Action>
  [[nodiscard]] Index count(bool (*holds)(const Action&) = nullptr) const {
    return std::ranges::count_if(body, [&](const Policy& policy) {
      const auto* action = std::get_if<Action>(&policy.action);
      return action != nullptr && (holds == nullptr || holds(*action));
    });
  }
  [[nodiscard]] bool operates_on_spectrum() const { return count<OnSpectrum>() > 0; }
  /// The digits that give the lines their position, fastest first, if the store needs each point's mirror image.
  [[nodiscard]] Digits mirrored_digits() const;
};

/// The spectrum of Bluestein's chirp. The padded length's digits come first pass first, each with its weight.
struct ChirpSpectrum {
  Index length = 0;
  Index outputs = 0;  ///< that are wanted of the transform
  Shape digit_lengths;
  Weights stored_weights;
};

/// A table that passes read from `slot`.
struct TableUse {
  Slot slot;
  std::variant<RootRow, ChirpSpectrum> contents;
};

struct Chain {
  std::vector<Pass> passes;
  /// Scratch is dense, with its digits in the order of these weights.
  Weights order;
  int table_stages = 1;  ///< the twiddle source must serve the stages below this
  Index chirp_length = 0;
  std::vector<TableUse> tables;
};

/// A pass for each digit, with only its butterflies: from signal to frequencies.
std::vector<Pass> forward_passes(const Values& extents, const std::vector<Split>& axes);

/// The same transform on data in the order that `forward_passes` leaves, so that nothing is reordered between the two.
/// It takes the digits last to first, and ends in the signal's order.
std::vector<Pass> returning_passes(const Values& extents, const std::vector<Split>& axes);

/// Forward, times `spectrum`, conjugated, and forward again: the conjugate of the convolution, not yet divided by the
/// number of points. The two middle passes are one.
std::vector<Pass> round_trip(const Values& extents, const std::vector<Split>& axes, const Policy& spectrum);

/// How a round trip's spectrum is best stored, so that the middle pass reads it in order. That pass lies along its
/// lines when it loads from memory, and across them after a handover.
Weights spectrum_weights(std::size_t count, const std::vector<Split>& axes, bool handed_over);

}  // namespace texfft::detail
