#pragma once

// What happens to each element on its way between an array and a step. None of it costs a trip through memory on a GPU.

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include <texfft/core/types.hpp>
#include <texfft/fft/device/trigonometric.cuh>
#include <texfft/fft/hook.hpp>

namespace texfft::detail {

/// A user's hook.
struct UserCode {
  Hook hook;
  std::string_view function;  ///< "on_load"
  Shape shape;                ///< of the whole array, with its batch
};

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

/// For views of shape (signal, run of frames, position): see fft/device/frames.cuh and frame_sums.cuh.
enum class Framed { in_turns, continued, detrended, windowed, summed, overlap_added };

using Adaptor = std::variant<UserCode, Multiplier, Conjugated, Magnitude, Framed, Trigonometry>;

struct Port {
  /// None if the array holds what the step computes with.
  std::optional<ElementType> stored;
  /// From the array to the step. A `Trigonometry` comes last.
  std::vector<Adaptor> adaptors;

  [[nodiscard]] bool is_plain() const { return !stored && adaptors.empty(); }

  [[nodiscard]] bool has(Framed framed) const;
  /// Whether a block sums the frames of several turns here.
  [[nodiscard]] bool sums() const { return has(Framed::summed) || has(Framed::overlap_added); }
  /// Null unless it has one.
  [[nodiscard]] const Trigonometry* trigonometry() const;
};

/// The port of an array of `type`, where a step computes with the domain `computed`.
Port port_for(ElementType type, Domain computed);

/// Adds the hook, unless it is empty. Throws InvalidArgument if it has both a source and a path.
void add_hook(std::vector<Adaptor>& adaptors, const Hook& hook, std::string_view function, const Shape& shape);

/// The weighted sums of an element's indices that an adaptor needs, each with a weight for every axis.
std::vector<Shape> index_sums(const Adaptor& adaptor, std::size_t rank);

}  // namespace texfft::detail
