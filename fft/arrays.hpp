#pragma once

#include <vector>

#include <texfft/fft/layout.hpp>
#include <texfft/fft/steps.hpp>

namespace texfft::detail {

/// A problem's input and output with every default filled in. Axis 0 is the batch.
struct Arrays {
  View input;
  View output;
  std::vector<int> axes;                   ///< the transformed ones, in the problem's order
  Shape lengths;                           ///< one for each of `axes`
  std::vector<Trigonometry> trigonometry;  ///< the same, in `real_to_real`
};

/// Makes every check of a problem. Throws InvalidArgument, naming the value.
Arrays arrays_of(const Problem& problem);

ElementType input_type(const Problem& problem);
ElementType output_type(const Problem& problem);

/// Whether it is a Fourier transform between arrays of its own precision, and nothing more.
bool is_plain(const Problem& problem);

/// Throws InvalidArgument unless there is a transform of that length.
void check_length(Index length, int axis);

/// With its strides checked, or dense if there are none. `role` names it in the message of an InvalidArgument.
View view_of(Place place, const Shape& shape, Shape strides, std::string_view role);

/// If two elements may share a place, a stride that is too short and the least that it should be.
std::optional<std::pair<Index, Index>> overlap_in(const View& view);

/// Throws InvalidArgument if two elements share a place.
void check_no_overlap(const View& view, std::string_view role);

}  // namespace texfft::detail
