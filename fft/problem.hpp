#pragma once

#include <vector>

#include <texfft/core/types.hpp>

namespace texfft {

enum class Kind {
  complex,          ///< NumPy's `fftn` and `ifftn`
  real_to_complex,  ///< `rfftn`: runs forward only
  complex_to_real,  ///< `irfftn`: runs inverse only
};

/// Which direction is divided by the number of points, as in NumPy; `ortho` divides both by its square root,
/// and `none` divides neither.
enum class Norm { backward, ortho, forward, none };

enum class Placement {
  out_of_place,  ///< input and output are apart
  /// The output may be the input itself. A complex transform needs equal strides. In a real one, each row of reals
  /// starts where its row of the spectrum does, and so by default is padded to 2 (length / 2 + 1).
  in_place,
};

/// What to compute: `batch` transforms, each of one array of `shape`. The semantics are NumPy's.
struct Problem {
  /// Of one input array.
  Shape shape;
  Index batch = 1;
  Precision precision = Precision::f32;
  Kind kind = Kind::complex;
  /// Axes of `shape` to transform; negative ones count from the end, and none means all. The last one listed is the
  /// one that a real transform halves.
  std::vector<int> axes;
  /// NumPy's `n` and `s`: the transform's length along each of `axes`, to which the input is cut or padded with zeros.
  /// None means the input's extents, and 2 (extent - 1) for the halved axis of `complex_to_real`.
  Shape lengths;
  Norm norm = Norm::backward;
  Placement placement = Placement::out_of_place;
  /// In elements: the distance between arrays of the batch, then one stride for each axis. None means dense C order.
  /// Strides may be negative, and the input's may be zero.
  Shape input_strides;
  Shape output_strides;
};

/// The shape of one output array. Throws InvalidArgument for a problem that a plan would refuse.
Shape output_shape(const Problem& problem);

}  // namespace texfft
