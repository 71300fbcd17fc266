#include <texfft/fft/planner/fusion.hpp>

#include <algorithm>

namespace texfft::detail {
namespace {

const node::Transform& transform_in(const Node& node) { return std::get<node::Transform>(node.action); }

class Fuser {
 public:
  Fuser(const Graph& graph, NodeId last) : walk_{&graph, last} {}

  Fused run() {
    fused_.after = take_maps(Kind::complex, false);
    const auto* last = std::get_if<node::Transform>(&walk_.here().action);
    const auto fits_last = [&](const Node* map) { return fits(*map, last->kind, false); };
    if (last != nullptr && std::ranges::all_of(fused_.after, fits_last)) {
      fused_.transform = walk_.step();
      attempt(&Fuser::take_way_there);
      if (!attempt(&Fuser::take_frames)) fused_.before = take_maps(transform_in(*fused_.transform).kind, true);
    }
    fused_.source = walk_.at;
    return fused_;
  }

 private:
  /// Whether a port of such a transform can apply the map. A port of reals has no imaginary parts to work with.
  [[nodiscard]] bool fits(const Node& map, Kind kind, bool loads) const {
    if (std::holds_alternative<node::UserCode>(map.action)) return true;
    if (kind == Kind::real_to_real) return false;
    const Domain domain = loads ? loaded_by(kind) : stored_by(kind);
    if (std::holds_alternative<node::Magnitude>(map.action)) return !loads && domain == Domain::complex;
    return std::holds_alternative<node::Multiply>(map.action) && map.domain <= domain;
  }

  Maps take_maps(Kind kind, bool loads) {
    Maps maps;
    while (fits(walk_.here(), kind, loads)) {
      const std::size_t type = walk_.here().action.index();
      if (!std::holds_alternative<node::UserCode>(walk_.here().action) && std::exchange(taken_[type], true)) break;
      maps.push_back(walk_.step());
    }
    return maps;
  }

  /// Keeps what `take` took only if it succeeds.
  bool attempt(bool (Fuser::*take)()) {
    Fuser trial = *this;
    const bool succeeded = (trial.*take)();
    if (succeeded) *this = trial;
    return succeeded;
  }

  bool take_way_there() {
    fused_.way_back = fused_.transform;
    fused_.on_spectrum = take_maps(Kind::complex, false);
    fused_.transform = walk_.take<node::Transform>(!fused_.on_spectrum.empty());
    if (fused_.transform == nullptr) return false;
    const node::Transform& there = transform_in(*fused_.transform);
    const node::Transform& back = transform_in(*fused_.way_back);
    const bool undoes = (there.kind == Kind::complex && back.kind == Kind::complex) ||
                        (there.kind == Kind::real_to_complex && back.kind == Kind::complex_to_real);
    return undoes && there.direction == Direction::forward && back.direction == Direction::inverse &&
           there.axes == back.axes && there.lengths == back.lengths && there.scales[0] == 1;
  }

  bool take_frames() {
    fused_.window = walk_.take<node::Multiply>(walk_.at_weights());
    fused_.detrend = walk_.take<node::Detrend>();
    fused_.frames = walk_.take<node::Frames>();
    const node::Transform& transform = transform_in(*fused_.transform);
    return fused_.frames != nullptr && transform.axes == std::vector{2} && transform.kind != Kind::real_to_real;
  }

  Walk walk_;
  Fused fused_;
  std::array<bool, std::variant_size_v<Node::Action>> taken_ = {};
};

}  // namespace

bool Walk::at_weights() const {
  if (!std::holds_alternative<node::Multiply>(here().action)) return false;
  const Node& weights = graph->nodes[here().inputs[1]];
  return weights.domain == Domain::real && weights.shape == Shape{here().shape.back()};
}

Fused fuse(const Graph& graph, NodeId last) { return Fuser(graph, last).run(); }

}  // namespace texfft::detail
