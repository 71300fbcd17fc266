#pragma once

#include <vector>

#include <texfft/core/types.hpp>
#include <texfft/fft/device/conv/border.cuh>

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
  int number = 0;  ///< of a convolved axis, among those of the output
};

struct Geometry {
  ElementType type;  ///< that is computed with
  /// One to three, slowest first.
  std::vector<ConvAxis> convolved;
  /// Slowest first, without those of one output; neighbours that broadcast alike are merged.
  std::vector<ConvAxis> batch;
  /// `circular` arrives as `wrap`.
  Border border = Border::zero;
  /// If so, `filter[j]` above stands for the conjugate of tap `taps - 1 - j` as stored.
  bool correlates = false;
  Shape output_shape;
  Index first_tap = 0;  ///< see `reduced`

  /// Along each convolved axis.
  [[nodiscard]] Shape taps() const {
    Shape all;
    for (const ConvAxis& axis : convolved) all.push_back(axis.filter);
    return all;
  }

  /// How many filters there are in all.
  [[nodiscard]] Index filters() const {
    Index count = 1;
    for (const ConvAxis& axis : batch) count *= axis.filter;
    return count;
  }
};

/// The same sums as the engines take them. Taps that no output meets are left out, and one sample between zeros makes a
/// batch axis. `filter[0]` is the element `first_tap`, and a correlation has negative strides, so it only conjugates.
Geometry reduced(Geometry geometry);

/// How many of a tile's first `samples` along the axis yield no output, as a `multiple` if there is room. The tile is
/// `cyclic` if what wraps round keeps its sign.
Index lead_of(const ConvAxis& axis, Border border, Index samples, bool cyclic, Index multiple = 1);

}  // namespace texfft::detail
