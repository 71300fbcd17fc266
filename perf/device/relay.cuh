#pragma once

// Moves an array between dense order and strides, and between formats.

#include <texfft/core/device/narrow.cuh>
#include <texfft/perf/device/arrays.cuh>

namespace texfft::perf {

/// One element a thread.
template <class Element, class Stored>
TEXFFT_KERNEL(kThreads, 1)
relay(Element* dense, Stored* strided, Index count, StridedAxes axes, bool to_strided) {
  const Index i = first_element();
  if (i >= count) return;
  Index place = 0;
  Index rest = i;
  for (int axis = axes.count - 1; axis >= 0; --axis) {
    place += rest % axes.extents[axis] * axes.strides[axis];
    rest /= axes.extents[axis];
  }
  if (to_strided) {
    strided[place] = detail::converted<Stored>(dense[i]);
  } else {
    dense[i] = detail::converted<Element>(strided[place]);
  }
}

}  // namespace texfft::perf
