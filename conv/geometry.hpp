#pragma once

#include <string_view>
#include <vector>

#include <texfft/conv/convolution.hpp>

/// A convolution, checked and reduced to one formula. Both engines start from here.
namespace texfft::detail {

/// One axis of the three arrays, with each one's stride in elements. A broadcast array has extent 1 and stride 0.
struct ConvAxis {
  Index signal = 1;
  Index filter = 1;
  Index output = 1;
  Index signal_stride = 0;
  Index filter_stride = 0;
  Index output_stride = 0;
  /// On a convolved axis, out[i] is the sum over j of filter[j] signal[i + shift - j].
  Index shift = 0;
};

struct Geometry {
  ElementType type;  ///< that is computed with
  ElementType signal_type;
  ElementType filter_type;
  ElementType output_type;
  /// One to three, slowest first.
  std::vector<ConvAxis> convolved;
  /// Slowest first, without those of one output; neighbours that broadcast alike are merged.
  std::vector<ConvAxis> batch;
  /// `circular` arrives as `wrap`.
  Boundary boundary = Boundary::zero;
  /// For `correlate`, `filter[j]` above stands for the conjugate of tap `taps - 1 - j` as stored.
  Operation operation = Operation::convolve;
  Shape output_shape;
};

/// `type` in the format of the array with that role. Throws InvalidArgument if there is no such format.
ElementType stored_as(ElementType type, ElementFormat format, std::string_view role);

/// Throws InvalidArgument, naming the value, for a bad shape, axis, anchor or format.
Geometry geometry_of(const Convolution& convolution);

}  // namespace texfft::detail
