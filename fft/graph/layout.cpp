#include <texfft/fft/graph/layout.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {

void check_shape(const Shape& shape, std::string_view role) {
  if (shape.empty() || shape.size() > kMaxAxes) {
    throw InvalidArgument(concat("the ", role, " has ", shape.size(), " axes, but 1 to ", kMaxAxes, " are allowed"));
  }
  for (const Index extent : shape) {
    if (extent < 0) {
      throw InvalidArgument(concat("the ", role, "'s shape ", shape_text(shape), " has the negative extent ", extent));
    }
  }
}

Index element_count(const Shape& shape, std::string_view role) {
  Index count = 1;
  for (const Index extent : shape) {
    if (extent > kMaxElements / count) {
      throw InvalidArgument(concat("the ", role, " of shape ", shape_text(shape), " has over 2^52 elements"));
    }
    count *= std::max<Index>(extent, 1);
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : count;
}

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size());
  Index stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

Shape broadcast_strides(const Shape& multiplier, const Shape& shape) {
  Shape strides = dense_strides(multiplier);
  for (Index back = 1; back <= std::ssize(multiplier); ++back) {
    const Index extent = multiplier.end()[-back];
    if (back > std::ssize(shape) || (extent != 1 && extent != shape.end()[-back])) {
      throw InvalidArgument(concat("a multiplier of shape ", shape_text(multiplier),
                                   " cannot be broadcast to the spectrum, whose batch and shape are ",
                                   shape_text(shape)));
    }
    if (extent == 1) strides.end()[-back] = 0;
  }
  strides.insert(strides.begin(), shape.size() - multiplier.size(), 0);
  return strides;
}

std::vector<int> resolve_axes(const std::vector<int>& axes, int rank) {
  std::vector<int> resolved;
  for (const int axis : axes) {
    if (axis < -rank || axis >= rank) {
      throw InvalidArgument(
          concat("axis ", axis, " lies outside an array of ", rank, " axes (", -rank, " to ", rank - 1, ")"));
    }
    const int from_front = axis < 0 ? axis + rank : axis;
    if (std::ranges::count(resolved, from_front) > 0) {
      throw InvalidArgument(concat("axis ", from_front, " is listed twice in (", join(axes), ")"));
    }
    resolved.push_back(from_front);
  }
  return resolved;
}

Reach reach_of(const Shape& shape, const Shape& strides, std::string_view role) {
  if (element_count(shape, role) == 0) return {};
  Reach reach = {0, 1};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const Index room = (kMaxElements - (reach.end - reach.begin)) / (shape[axis] - 1);
    if (strides[axis] > room || strides[axis] < -room) {
      throw InvalidArgument(
          concat("the ", role, "'s stride ", strides[axis], " spreads it over more than 2^52 elements"));
    }
    (strides[axis] < 0 ? reach.begin : reach.end) += strides[axis] * (shape[axis] - 1);
  }
  return reach;
}

}  // namespace texfft::detail
