#include <texfft/spectral/operator.hpp>

#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/spectral/graph_of.hpp>

namespace texfft {

detail::Graph detail::graph_of(const Problem& problem, const SpectralOperation& operation) {
  if (problem.kind != Kind::complex && problem.kind != Kind::real_to_complex) {
    throw InvalidArgument("a spectral operator starts with a transform of kind complex or real_to_complex");
  }
  if (operation.multiplier.empty() && operation.hook.empty()) {
    throw InvalidArgument("a spectral operator needs a multiplier or a hook");
  }
  Problem half = problem;
  half.placement = Placement::out_of_place;
  half.output_strides = {};
  Arrays there = arrays_of(half);
  there.transform.direction = Direction::forward;
  there.transform.scales = {1, 1};

  const Shape& spectrum = there.output.shape;
  half.kind = problem.kind == Kind::complex ? Kind::complex : Kind::complex_to_real;
  half.shape = {spectrum.begin() + 1, spectrum.end()};
  half.lengths = there.transform.lengths;
  half.norm = problem.norm == Norm::none ? Norm::none : Norm::backward;
  half.input_strides = {};
  half.output_strides = problem.output_strides;
  Arrays back = arrays_of(half);
  back.transform.direction = Direction::inverse;

  Graph graph = {.title = concat("spectral operator on ", name_of(there.input.type), " ", shape_text(problem.shape),
                                 ", batch ", problem.batch),
                 .precision = problem.precision,
                 .operands = {there.input, back.output},
                 .in_place = problem.placement == Placement::in_place};
  if (graph.in_place && (there.input.shape != back.output.shape || there.input.strides != back.output.strides ||
                         there.input.type != back.output.type)) {
    throw InvalidArgument(
        "in place, a spectral operator's input and output must have the same shape, strides and type");
  }
  NodeId x = graph.add(there.transform, {graph.hooked(graph.read(0), problem.load_hook, "on_load")});
  if (!operation.multiplier.empty()) {
    broadcast_strides(operation.multiplier, spectrum);
    graph.operands.push_back(
        operand_of("multiplier", {problem.precision, operation.multiplier_domain}, operation.multiplier));
    x = graph.add(node::Multiply{}, {x, graph.read(2)});
  }
  x = graph.add(back.transform, {graph.hooked(x, operation.hook, "on_spectrum")});
  graph.write(graph.hooked(x, problem.store_hook, "on_store"), 1);
  return graph;
}

SpectralOperator::SpectralOperator(const Problem& problem, const SpectralOperation& operation, const Options& options)
    : Job(detail::graph_of(problem, operation), options) {}

}  // namespace texfft
