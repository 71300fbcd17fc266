#pragma once

#include <string_view>
#include <vector>

#include <texfft/core/types.hpp>

/// Shapes, strides and axes: the checks that transforms and convolutions share. A `role` ("input") names the array in
/// the message of the InvalidArgument that they throw.
namespace texfft::detail {

inline constexpr int kMaxAxes = 32;
/// No memory is this large, and the bytes of a padded copy still fit an Index.
inline constexpr Index kMaxElements = Index{1} << 52;

/// The shape must have 1 to kMaxAxes extents, none negative.
void check_shape(const Shape& shape, std::string_view role);

/// The product of the extents. Throws when those that are not zero multiply to over kMaxElements.
Index element_count(const Shape& shape, std::string_view role = "array");

/// C order.
Shape dense_strides(const Shape& shape);

/// Of a dense multiplier that is aligned at the last axis of `shape`: 0 where it is broadcast.
Shape broadcast_strides(const Shape& multiplier, const Shape& shape);

/// The axes counted from the front, in the order given. Each must exist and be listed once.
std::vector<int> resolve_axes(const std::vector<int>& axes, int rank);

/// The elements that an array touches lie in [begin, end), counted from its first element.
struct Reach {
  Index begin = 0;
  Index end = 0;
};

/// Throws when the strides span over kMaxElements.
Reach reach_of(const Shape& shape, const Shape& strides, std::string_view role);

}  // namespace texfft::detail
