#include <texfft/conv/causal/problem.hpp>

#include <algorithm>

#include <texfft/conv/geometry.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/layout.hpp>

namespace texfft::detail {

void check(const CausalProblem& problem) {
  using enum CausalArray;
  const Shape shape = {problem.batch, problem.channels, problem.length};
  if (std::ranges::min(shape) < 1 || problem.taps < 1 || problem.taps > problem.length) {
    throw InvalidArgument(
        concat("a causal convolution cannot have the shape ", shape_text(shape), " and ", problem.taps, " taps"));
  }
  element_count(shape, "signal");
  for (const std::optional<ElementFormat>& format : problem.formats) {
    if (format) stored_as({problem.precision, Domain::real}, *format, "array");
  }
  const bool gradients = problem.sums() || problem.has(signal_gradient) || problem.has(pre_gate_gradient);
  if (!problem.has(signal) || !problem.has(filter) || problem.is_forward() == gradients ||
      problem.has(output_gradient) != gradients) {
    throw InvalidArgument(
        "a causal convolution needs a signal and a filter, and then either its output, or the output's gradient and "
        "one to compute");
  }
}

}  // namespace texfft::detail
