#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <texfft/core/workspace.hpp>
#include <texfft/fft/engine.hpp>
#include <texfft/fft/layout.hpp>

/// What a Plan and a Convolver do between their caller and their engine.
namespace texfft::detail {

/// The options with their device resolved. Throws InvalidArgument for a bad one.
Options resolved(Options options);

/// Throws InvalidArgument if a transform of that kind has no such direction.
void check_direction(Kind kind, Direction direction);

/// What a call expects of one of its arrays. The checks throw InvalidArgument.
struct Operand {
  std::string_view role;  ///< "input"
  ElementType type;
  Reach reach;

  void check_type(std::optional<ElementType> given) const;

  /// The type and, unless the array is empty, the address.
  template <class Void>
  void check(ArrayPointer<Void> pointer, Device device, Stream stream = nullptr) const {
    check_type(pointer.type);
    if (reach.begin != reach.end) check_address(pointer.address, alignment(device), device, role, stream);
  }

  /// A GPU loads a complex element whole, and the CPU part by part, as `std::complex` allows.
  [[nodiscard]] std::size_t alignment(Device device) const {
    return device.is_gpu() ? type.bytes() : ElementType{type.precision, Domain::real, type.format}.bytes();
  }
};

/// The first `bytes` of a workspace.
Operand workspace_operand(std::size_t bytes);

/// Throws InvalidArgument if the two arrays' spans of memory share a byte.
void check_apart(const Operand& first, const void* first_address, const Operand& second, const void* second_address);

}  // namespace texfft::detail
