#pragma once

#include <vector>

#include <texfft/core/hook.hpp>
#include <texfft/core/types.hpp>

namespace texfft {

/// Which outputs are kept. The first three are scipy.signal's.
enum class Mode { full, same, valid, circular };

/// What lies beyond the signal's ends, as in scipy.ndimage; `zero` is its `constant`.
enum class Boundary { zero, nearest, reflect, mirror, wrap };

enum class Operation {
  convolve,
  correlate,  ///< convolves with the filter reversed and conjugated; the anchor counts in the reversed filter
};

/// What to compute. Signal, filter and output are dense, in C order, and of one domain.
struct Convolution {
  /// Shapes are aligned at their last axis, as in NumPy. Axes that are not convolved broadcast both ways.
  Shape signal;
  Shape filter;
  Precision precision = Precision::f32;
  Domain domain = Domain::real;
  /// One to three axes; negative ones count from the end. None means as many trailing axes as the filter has.
  std::vector<int> axes;
  Mode mode = Mode::full;
  Boundary boundary = Boundary::zero;
  /// One for each of `axes`, in `same` and `circular` only: out[i] is the sum of filter[j] signal[i + anchor - j].
  /// None means (taps - 1) / 2 in `same`, and 0 in `circular`.
  Shape anchor;
  Operation operation = Operation::convolve;
  /// How each array is stored. The arithmetic is in `precision`.
  ElementFormat signal_format = ElementFormat::native;
  ElementFormat filter_format = ElementFormat::native;
  ElementFormat output_format = ElementFormat::native;
  /// `on_load` gets the signal's samples, and may be called more than once for each. `on_store` gets each output once.
  Hook load_hook;
  Hook store_hook;
};

/// Throws InvalidArgument for a convolution that a convolver would refuse.
Shape output_shape(const Convolution& convolution);

}  // namespace texfft
