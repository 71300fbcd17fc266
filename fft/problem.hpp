#pragma once

#include <vector>

#include <texfft/core/hook.hpp>
#include <texfft/core/types.hpp>

namespace texfft {

/// The cosine and sine transforms of scipy.fft, types I to IV. Types II and III undo each other, and the others undo
/// themselves. A norm counts 2 n points for a length of n, but 2 (n - 1) in `dct1` and 2 (n + 1) in `dst1`.
enum class Trigonometric { dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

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

  /// In place, the two formats must be equal.
  ElementFormat input_format = ElementFormat::native;
  ElementFormat output_format = ElementFormat::native;
  /// Where the kind has a complex input, it is an array of reals whose imaginary parts are 0.
  bool real_input = false;
  /// Where the kind has a complex output, only the real parts are stored, as an array of reals.
  bool real_output = false;
  /// Multiplies the result, together with the norm, before a hook sees it and before it is narrowed.
  double scale = 1;
  /// Of `real_to_real`: one for each of `axes`, or one for all. None means `dct2`.
  std::vector<Trigonometric> trigonometric;
  /// SciPy's argument of that name, for `real_to_real`. None means that it follows `Norm::ortho`.
  std::optional<bool> orthogonalize;
  /// `on_load` gets each element of the input that the transform reads, and may be called more than once for it.
  Hook load_hook;
  /// `on_store` is called once for each element of the output.
  Hook store_hook;
  /// The input need not be left intact. A `complex_to_real` transform over several axes then works in it, and not in a
  /// workspace of its size.
  bool overwrite_input = false;
};

/// The shape of one output array. Throws InvalidArgument for a problem that a plan would refuse.
Shape output_shape(const Problem& problem);

}  // namespace texfft
