#pragma once

#include <texfft/conv/convolution.hpp>
#include <texfft/fft/graph/graph.hpp>

namespace texfft::detail {

/// Throws InvalidArgument, naming the value, for a bad shape, axis or anchor.
Geometry geometry_of(const Convolution& convolution);

inline bool runs_along_last_axis(const Geometry& geometry) {
  return geometry.convolved.front().number + 1 == std::ssize(geometry.output_shape);
}

/// As they are listed, but counted from the front of the longer shape.
std::vector<int> convolved_axes(const Convolution& convolution);

/// Its operands are the signal, the output and the filter, which is `Use::read` or `Use::kept`.
Graph graph_of(const Convolution& convolution, Use filter);

}  // namespace texfft::detail
