#pragma once

// What happens to each element on its way between an array and a step. None of it costs a trip through memory on a GPU.

#include <optional>
#include <variant>
#include <vector>

#include <texfft/fft/graph/graph.hpp>
#include <texfft/fft/planner/formulas/formula.hpp>

namespace texfft::detail {

using node::UserCode;

/// Multiplies by the call's multiplier.
struct Multiplier {
  ElementType type;
  Shape strides;  ///< 0 where it is broadcast
};

struct Conjugated {};

/// The magnitude to the power 1 or 2, or with 0 to the call's exponent.
struct Magnitude {
  int exponent;
};

/// For views of shape (signal, run of frames, position): see fft/device/frames.cuh and frame_sums.cuh. `centred` stands
/// for `detrended` and `windowed`, where a line finds its own mean.
enum class Framed { in_turns, continued, detrended, windowed, centred, summed, overlap_added };

/// A formula of the element and its indices.
struct Computed {
  std::shared_ptr<const Formula> formula;
  bool detached =
      false;  ///< the port has no array: the formula loads or stores all, and the view only orders the lines
};

using Adaptor = std::variant<UserCode, Multiplier, Conjugated, Magnitude, Framed, Trigonometry, Sharding, Computed>;

struct Port {
  /// None if the array holds what the step computes with.
  std::optional<ElementType> stored;
  /// From the array to the step. A `Sharding` comes first, and a `Trigonometry` last.
  std::vector<Adaptor> adaptors;

  [[nodiscard]] bool is_plain() const { return !stored && adaptors.empty(); }

  [[nodiscard]] bool has(Framed framed) const;
  /// Whether a block sums the frames of several turns here.
  [[nodiscard]] bool sums() const { return has(Framed::summed) || has(Framed::overlap_added); }
  /// Null unless it has one.
  [[nodiscard]] const Trigonometry* trigonometry() const;
};

/// `Port::stored` for an array of `type`, where a step computes with the domain `computed`.
std::optional<ElementType> stored_unless(ElementType type, Domain computed);

/// The weighted sums of an element's indices that an adaptor needs, each with a weight for every axis.
std::vector<Shape> index_sums(const Adaptor& adaptor, std::size_t rank);

}  // namespace texfft::detail
