#include <texfft/fft/graph/geometry.hpp>

#include <algorithm>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/fft/device/conv/arguments.cuh>

namespace texfft::detail {

Geometry reduced(Geometry geometry) {
  const bool zeros = geometry.border == Border::zero;
  for (ConvAxis axis : std::exchange(geometry.convolved, {})) {
    if (geometry.correlates) {
      geometry.first_tap += (axis.filter - 1) * axis.filter_stride;
      axis.filter_stride = -axis.filter_stride;
    }
    if (zeros) {
      const Index unmet = std::max<Index>(axis.shift - (axis.signal - 1), 0);
      geometry.first_tap += unmet * axis.filter_stride;
      axis.filter = std::min(axis.filter, axis.output + axis.shift) - unmet;
      axis.shift -= unmet;
    }
    const bool spreads = zeros && axis.signal == 1 && axis.output > 1 && geometry.batch.size() < kMostBatchAxes;
    if (spreads) axis.signal_stride = 0;
    (spreads ? geometry.batch : geometry.convolved).push_back(axis);
  }
  if (geometry.convolved.empty()) geometry.convolved.emplace_back();
  return geometry;
}

Index lead_of(const ConvAxis& axis, Border border, Index samples, bool cyclic, Index multiple) {
  // What wraps round stands for zeros before the signal, and may be the zeros after it.
  if (border == Border::zero &&
      samples >= std::max(axis.shift + axis.output, axis.signal + axis.filter - 1 - axis.shift)) {
    return std::min(round_up(axis.shift, multiple), samples - axis.output);
  }
  const Index period = period_of(border, axis.signal);
  if (cyclic && period > 0 && samples % period == 0 && samples >= axis.filter) return 0;
  return round_up(axis.filter - 1, multiple);
}

}  // namespace texfft::detail
