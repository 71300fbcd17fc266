#pragma once

#include <texfft/fft/graph/graph.hpp>
#include <texfft/fft/planner/passes/target.hpp>

namespace texfft::detail {

/// Gives each convolution its reduced geometry and one of three forms. A direct sum is a `Convolve` of `Taps`. A
/// circular one with a long filter becomes a spectral operator. Any other stays, to be cut into tiles.
Graph with_convolutions_rewritten(const Graph& graph, const Target* gpu);

}  // namespace texfft::detail
