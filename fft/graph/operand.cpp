#include <texfft/fft/graph/operand.hpp>

#include <algorithm>
#include <cstdint>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/workspace.hpp>

namespace texfft::detail {

void Operand::check_type(std::optional<ElementType> given) const {
  if (given && *given != type) {
    throw InvalidArgument(concat("the ", role, " holds ", name_of(*given), ", but must hold ", name_of(type)));
  }
}

void Operand::check(InputPointer pointer, Device device, Stream stream) const {
  check_type(pointer.type);
  // A GPU loads a complex element whole, and the CPU part by part, as `std::complex` allows.
  const ElementType loaded = {type.precision, device.is_gpu() ? type.domain : Domain::real, type.format};
  if (reach.begin != reach.end) check_address(pointer.address, loaded.bytes(), device, role, stream);
}

Reach Operand::bytes() const {
  const auto size = static_cast<Index>(type.bytes());
  return {reach.begin * size, reach.end * size};
}

Operand operand_of(std::string_view role, ElementType type, const Shape& shape, Shape strides, Use use) {
  const bool empty = element_count(shape, role) == 0;
  const Shape dense = dense_strides(shape);
  if (strides.empty()) strides = dense;
  if (strides.size() != shape.size()) {
    throw InvalidArgument(concat("the ", role, " has ", strides.size(), " strides ", shape_text(strides),
                                 ", but needs ", shape.size(), ": the batch's, then one for each axis"));
  }
  const Reach reach = reach_of(shape, strides, role);
  // The stride of an axis of one element means nothing. It takes its dense value, so that equal layouts compare equal.
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1 || empty) strides[axis] = dense[axis];
  }
  return {role, type, reach, shape, strides, use};
}

Operand result_of(std::string_view role, ElementType type, const Shape& shape, const Shape& strides) {
  Operand result = operand_of(role, type, shape, strides, Use::written);
  const auto overlap = overlap_in(shape, result.strides);
  if (!overlap) return result;
  throw InvalidArgument(concat("the ", role, " overlaps itself: with batch and shape ", shape_text(shape),
                               " and strides ", shape_text(result.strides), ", stride ", overlap->first,
                               " must be at least ", overlap->second));
}

/// Each stride must step over all that the smaller ones span, as in any slice or transpose of a dense array.
std::optional<std::pair<Index, Index>> overlap_in(const Shape& shape, const Shape& strides) {
  std::vector<std::pair<Index, Index>> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.emplace_back(std::abs(strides[axis]), shape[axis]);
  }
  std::ranges::sort(axes);
  Index span = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < span) return std::pair(stride, span);
    span += stride * (extent - 1);
  }
  return {};
}

void check_apart(const Operand& first, const void* first_address, const Operand& second, const void* second_address) {
  const Reach a = first.bytes();
  const Reach b = second.bytes();
  const Index gap = reinterpret_cast<std::intptr_t>(second_address) - reinterpret_cast<std::intptr_t>(first_address);
  if (a.begin < a.end && b.begin < b.end && a.begin < gap + b.end && gap + b.begin < a.end) {
    throw InvalidArgument(concat("the ", first.role, " (", a.end - a.begin, " bytes at ", first_address,
                                 ") overlaps the ", second.role, " (", b.end - b.begin, " bytes at ", second_address,
                                 ")"));
  }
}

ElementType stored_as(ElementType type, ElementFormat format, std::string_view role) {
  if (format < ElementFormat::native || format > ElementFormat::i16) {
    throw InvalidArgument(concat("the ", role, "'s format is ", static_cast<int>(format), ", which names none"));
  }
  return {type.precision, type.domain, format};
}

}  // namespace texfft::detail
