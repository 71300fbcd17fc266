#include <texfft/fft/planner/conv/rewrite.hpp>

#include <algorithm>

#include <texfft/fft/planner/conv/direct.hpp>
#include <texfft/fft/planner/conv/tile_search.hpp>

namespace texfft::detail {
namespace {

/// What a spectral operator costs for each sample, over tiles that need no overlap.
constexpr double kOperatorCost = 1.125;
constexpr double kBluesteinOperatorCost = 3;
/// Unless a signal fits a block, an operator keeps the spectra of the whole batch in its workspace. Tiles need not.
constexpr Index kSamplesOnChip = 1 << 14;
constexpr Index kMostStagedSamples = 1 << 29;

/// A real tile is twisted, which makes it no cyclic convolution, and few signals have a tile's lengths. A spectral
/// operator has neither limit.
bool is_cheaper_whole(const Geometry& geometry, const Target* gpu) {
  if (geometry.border != Border::wrap || std::ranges::any_of(geometry.batch, is_bank)) return false;
  const Radices radices = gpu == nullptr ? Radices::mixed : gpu->radices();
  Index samples = 1;
  double overlap = 1;
  double cost = kOperatorCost;
  for (const ConvAxis& axis : geometry.convolved) {
    if (axis.output != axis.signal || axis.signal > kMaxLength / 2) return false;
    overlap *= static_cast<double>(axis.signal + axis.filter - 1) / static_cast<double>(axis.signal);
    samples *= axis.signal;
    const Algorithm algorithm = Algorithm::of(Kind::complex, axis.signal, radices);
    if (gpu != nullptr && ceil_log2(algorithm.transformed) > gpu->twiddle_stages) return false;
    if (algorithm.bluestein) cost = kBluesteinOperatorCost;
  }
  return overlap >= cost && (samples <= kSamplesOnChip || element_count(geometry.output_shape) <= kMostStagedSamples);
}

NodeId add_operator(Graph& graph, const Geometry& geometry, NodeId signal, NodeId filter) {
  const bool real = geometry.type.domain == Domain::real;
  node::Transform there = {.kind = real ? Kind::real_to_complex : Kind::complex, .direction = Direction::forward};
  for (const ConvAxis& axis : geometry.convolved) {
    there.axes.push_back(axis.number + 1);
    there.lengths.push_back(axis.signal);
  }
  node::Transform back = there;
  back.kind = real ? Kind::complex_to_real : Kind::complex;
  back.direction = Direction::inverse;
  back.scales.fill(1 / static_cast<double>(element_count(there.lengths)));
  const NodeId taps = graph.add(node::Taps{geometry.correlates, geometry.convolved, geometry.first_tap}, {filter});
  const NodeId response = graph.add(there, {taps});
  return graph.add(back, {graph.add(node::Multiply{}, {graph.add(there, {signal}), response})});
}

NodeId add_convolution(Graph& graph, const Geometry& geometry, NodeId signal, NodeId filter, const Target* gpu) {
  if (gpu == nullptr || tuned_tiles(geometry, *gpu).empty()) {
    if (plan_direct_sum({geometry, geometry.type, geometry.type, geometry.type})) {
      filter = graph.add(node::Taps{geometry.correlates}, {filter});
    } else if (is_cheaper_whole(geometry, gpu)) {
      return add_operator(graph, geometry, signal, filter);
    }
  }
  return graph.add(node::Convolve{geometry}, {signal, filter});
}

}  // namespace

Graph with_convolutions_rewritten(const Graph& graph, const Target* gpu) {
  Graph result = graph;
  std::vector<NodeId> moved;
  for (Node& node : std::exchange(result.nodes, {})) {
    for (NodeId& input : node.inputs) input = moved[input];
    const auto* convolve = std::get_if<node::Convolve>(&node.action);
    moved.push_back(convolve != nullptr && element_count(node.shape) > 0
                        ? add_convolution(result, reduced(convolve->geometry), node.inputs[0], node.inputs[1], gpu)
                        : result.add(std::move(node.action), node.inputs));
  }
  return result;
}

}  // namespace texfft::detail
