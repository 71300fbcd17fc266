#include <texfft/fft/graph/causal.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph/graph.hpp>

namespace texfft::detail {

Operand CausalProblem::operand(CausalArray array) const {
  using enum CausalArray;
  constexpr std::array<std::string_view, kCausalArrays> kRoles = {"signal",
                                                                  "filter",
                                                                  "gate before",
                                                                  "gate after",
                                                                  "skip term",
                                                                  "output",
                                                                  "output's gradient",
                                                                  "signal's gradient",
                                                                  "filter's gradient",
                                                                  "gate's gradient",
                                                                  "skip term's gradient"};
  const auto number = static_cast<int>(array);
  Shape shape = {batch, channels, length};
  if (array == filter || array == filter_gradient) shape = {1, channels, taps};
  if (array == skip || array == skip_gradient) shape = {1, channels, 1};
  Shape steps = strides[number];
  if (!steps.empty()) steps.push_back(1);
  const ElementType type = stored_as({precision, Domain::real}, formats[number].value(), kRoles[number]);
  return operand_of(kRoles[number], type, shape, steps,
                    array == output || array > output_gradient ? Use::written : Use::read);
}

Graph graph_of(const CausalProblem& problem) {
  using enum CausalArray;
  const Shape shape = {problem.batch, problem.channels, problem.length};
  if (std::ranges::min(shape) < 1 || problem.taps < 1 || problem.taps > problem.length) {
    throw InvalidArgument(
        concat("a causal convolution cannot have the shape ", shape_text(shape), " and ", problem.taps, " taps"));
  }
  const bool gradients = problem.sums() || problem.has(signal_gradient) || problem.has(pre_gate_gradient);
  if (!problem.has(signal) || !problem.has(filter) || problem.is_forward() == gradients ||
      problem.has(output_gradient) != gradients) {
    throw InvalidArgument(
        "a causal convolution needs a signal and a filter, and then either its output, or the output's gradient and "
        "one to compute");
  }
  Graph graph = {.title = concat(problem.is_forward() ? "causal convolution" : "backward pass", " of ",
                                 shape_text(shape), " with ", problem.taps, " taps"),
                 .precision = problem.precision};
  for (int array = 0; array < kCausalArrays; ++array) {
    if (problem.formats[array]) graph.operands.push_back(problem.operand(static_cast<CausalArray>(array)));
  }
  graph.add(node::Causal{problem});
  return graph;
}

}  // namespace texfft::detail
