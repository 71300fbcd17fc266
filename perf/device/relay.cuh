#pragma once

// Moves an array between dense order and strides.

#include <texfft/perf/device/arrays.cuh>

namespace texfft::perf {

/// One element a thread.
template <class Element>
TEXFFT_KERNEL(kThreads, 1)
relay(Element* dense, Element* strided, Index count, StridedAxes axes, bool to_strided) {
  const Index i = first_element();
  if (i >= count) return;
  Index place = 0;
  Index rest = i;
  for (int axis = axes.count - 1; axis >= 0; --axis) {
    place += rest % axes.extents[axis] * axes.strides[axis];
    rest /= axes.extents[axis];
  }
  (to_strided ? strided[place] : dense[i]) = to_strided ? dense[i] : strided[place];
}

}  // namespace texfft::perf
