#pragma once

#include <texfft/core/types.hpp>

namespace texfft {

/// A batch of signals, and how each is cut into frames.
struct Frames {
  Index samples = 0;  ///< of one signal
  Index batch = 1;
  Index length = 0;  ///< of a frame, and of the window
  Index hop = 0;     ///< from the start of one frame to the next
  /// Of the signals. The precision is also that of the window and of the arithmetic.
  ElementType type = {Precision::f32, Domain::real};
  /// In elements: between signals, then between samples. None means dense.
  Shape strides;
};

}  // namespace texfft
