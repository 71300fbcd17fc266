#include <texfft/fft/graph/graph.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// Changes a node's shape and domain, which start as its first input's, into its own.
struct Inference {
  const Graph& graph;
  Shape& shape;
  Domain& domain;
  const Node* second;

  void operator()(const node::Read& read) const {
    shape = graph.operands[read.operand].shape;
    domain = graph.operands[read.operand].type.domain;
  }
  void operator()(const node::Frames& cut) const {
    shape = {shape[0], cut.framing.frames, cut.framing.length};
    element_count(shape, "array of frames");
  }
  void operator()(const node::Taps& taps) const {
    for (const ConvAxis& axis : taps.wrapped) shape[axis.number + 1] = axis.signal;
  }
  void operator()(const node::Transform& transform) const {
    shape = transformed_shape(transform, shape);
    domain = stored_by(transform.kind);
  }
  void operator()(const node::Convolve& convolve) const {
    shape = convolve.geometry.output_shape;
    shape.insert(shape.begin(), 1);
  }
  void operator()(const node::Multiply& /*multiply*/) const { domain = std::max(domain, second->domain); }
  void operator()(const node::Magnitude& /*magnitude*/) const { domain = Domain::real; }
  void operator()(const node::Sum& sum) const { shape.erase(shape.begin() + sum.axis); }
  void operator()(const node::OverlapAdd& add) const { shape = {shape[0], add.framing.samples}; }
  void operator()(const auto& /*unchanged*/) const {}
};

template <class Real>
std::shared_ptr<const void> rounded(const std::vector<long double>& values) {
  const auto elements = std::make_shared<Real[]>(values.size());
  std::ranges::copy(values, elements.get());
  return elements;
}

}  // namespace

void check_length(Index length, int axis) {
  if (length < 1)
    throw InvalidArgument(concat("the length along axis ", axis, " is ", length, ", but must be 1 or more"));
  if (length > (is_power_of_two(length) ? kMaxLength : kMaxLength / 2)) {
    throw InvalidArgument(concat("the length along axis ", axis, " is ", length, ", over the limit of 2^", kMaxStages,
                                 " for a power of two and 2^", kMaxStages - 1, " for any other"));
  }
}

Domain loaded_by(Kind kind) {
  return kind == Kind::complex || kind == Kind::complex_to_real ? Domain::complex : Domain::real;
}

Domain stored_by(Kind kind) {
  return kind == Kind::complex || kind == Kind::real_to_complex ? Domain::complex : Domain::real;
}

Shape transformed_shape(const node::Transform& transform, Shape shape) {
  for (std::size_t i = 0; i < transform.axes.size(); ++i) shape[transform.axes[i]] = transform.lengths[i];
  if (transform.kind == Kind::real_to_complex) shape[transform.axes.back()] = transform.lengths.back() / 2 + 1;
  return shape;
}

NodeId Graph::add(Node::Action action, std::vector<NodeId> inputs) {
  Shape shape = inputs.empty() ? Shape{} : nodes[inputs[0]].shape;
  Domain domain = inputs.empty() ? Domain::real : nodes[inputs[0]].domain;
  std::visit(Inference{*this, shape, domain, inputs.size() > 1 ? &nodes[inputs[1]] : nullptr}, action);
  nodes.push_back({std::move(action), std::move(inputs), std::move(shape), domain});
  return static_cast<NodeId>(nodes.size()) - 1;
}

NodeId Graph::constant(std::string_view role, const std::vector<long double>& values) {
  operands.push_back(operand_of(role, {precision, Domain::real}, {std::ssize(values)}, {}, Use::constant));
  operands.back().elements = precision == Precision::f32 ? rounded<float>(values) : rounded<double>(values);
  return read(static_cast<int>(operands.size()) - 1);
}

NodeId Graph::hooked(NodeId input, const Hook& hook, std::string_view function) {
  if (!hook.source.empty() && !hook.path.empty()) {
    throw InvalidArgument(concat("the hook ", function, " is given both as source text and as the file ", hook.path));
  }
  return hook.empty() ? input : add(node::UserCode{hook, function, nodes[input].shape}, {input});
}

Graph dense_transform(Kind kind, const Shape& lengths, Index batch, Precision precision, double scale) {
  node::Transform transform = {.kind = kind, .lengths = lengths, .scales = {scale, scale}};
  for (int axis = 1; axis <= std::ssize(lengths); ++axis) transform.axes.push_back(axis);
  Shape shape = lengths;
  shape.insert(shape.begin(), batch);
  if (kind == Kind::complex_to_real) shape.back() = lengths.back() / 2 + 1;
  Graph graph = {.precision = precision,
                 .operands = {operand_of("input", {precision, loaded_by(kind)}, shape),
                              result_of("output", {precision, stored_by(kind)}, transformed_shape(transform, shape))}};
  graph.write(graph.add(transform, {graph.read(0)}), 1);
  return graph;
}

}  // namespace texfft::detail
