#pragma once

// Which neighbouring nodes of a graph can run as one transform, in its ports. This decides nothing about a device.

#include <texfft/fft/graph/graph.hpp>

namespace texfft::detail {

/// A place in a graph that moves back along first inputs.
struct Walk {
  const Graph* graph;
  NodeId at;

  [[nodiscard]] const Node& here() const { return graph->nodes[at]; }

  const Node* step() {
    const Node* passed = &here();
    at = passed->inputs[0];
    return passed;
  }

  /// Steps past the node here if it is an `Action` for which `wanted` holds, and else returns null.
  template <class Action>
  const Node* take(bool wanted = true) {
    return wanted && std::holds_alternative<Action>(here().action) ? step() : nullptr;
  }

  /// Whether the node here multiplies by a vector of reals along its last axis.
  [[nodiscard]] bool at_weights() const;
};

/// Maps, the last first.
using Maps = std::vector<const Node*>;

/// Nodes that run as one, from the last to the first. Any may be missing. Without a transform there are only maps.
struct Fused {
  Maps after;
  const Node* way_back = nullptr;  ///< undoes `transform`, after the maps `on_spectrum`
  Maps on_spectrum;
  const Node* transform = nullptr;
  Maps before;
  // In place of `before`.
  const Node* window = nullptr;
  const Node* detrend = nullptr;
  const Node* frames = nullptr;
  NodeId source = 0;  ///< whose result they read from memory
};

/// The most nodes that end with `last` and can run as one. A kernel takes one multiplier and one magnitude.
Fused fuse(const Graph& graph, NodeId last);

}  // namespace texfft::detail
