#include <texfft/spectral/welch.hpp>

#include <cmath>
#include <numbers>
#include <numeric>

#include <texfft/core/text.hpp>
#include <texfft/spectral/graph_of.hpp>

namespace texfft {
namespace {

using namespace detail;

Index transform_length(const WelchProblem& problem) {
  return problem.transform_length == 0 ? problem.frames.length : problem.transform_length;
}

/// Scaled so that a squared bin is a periodogram's. The rounding of its norm scales every bin, and in double it would
/// outweigh that of the transform.
std::vector<long double> window_of(const WelchProblem& problem) {
  const Index length = problem.frames.length;
  std::vector<long double> window(problem.window.begin(), problem.window.end());
  for (Index j = std::ssize(window); j < length; ++j) {
    const double angle = std::numbers::pi * static_cast<double>(j) / static_cast<double>(length);
    window.push_back(length == 1 ? 1 : std::pow(std::sin(angle), 2));
  }
  const long double norm =
      problem.scaling == Scaling::spectrum
          ? std::accumulate(window.begin(), window.end(), 0.0L)
          : std::sqrt(std::inner_product(window.begin(), window.end(), window.begin(), 0.0L) * problem.sample_rate);
  for (long double& value : window) value /= norm;
  return window;
}

void check(const WelchProblem& problem) {
  const Index length = problem.frames.length;
  if (!problem.window.empty() && std::ssize(problem.window) != length) {
    throw InvalidArgument(concat("the window has ", problem.window.size(), " values, but a segment has ", length));
  }
  if (transform_length(problem) < length) {
    throw InvalidArgument(
        concat("a transform of ", problem.transform_length, " points is shorter than a segment of ", length));
  }
  check_length(transform_length(problem), 0);
  if (!(problem.sample_rate > 0)) {
    throw InvalidArgument(concat("the sample rate is ", problem.sample_rate, ", but must be above 0"));
  }
}

}  // namespace

Graph detail::graph_of(const WelchProblem& problem) {
  FramedSignals cut(problem.frames, false);
  check(problem);
  cut.count_frames();
  const Index length = transform_length(problem);
  const bool halved = problem.one_sided && problem.frames.type.domain == Domain::real;

  Graph graph = {"Welch's spectrum of " + cut.text, problem.frames.type.precision, {cut.signals, {}}};
  NodeId x = graph.add(node::Frames{cut.framing}, {graph.read(0)});
  if (problem.detrend != Detrend::none) x = graph.add(node::Detrend{problem.detrend == Detrend::linear}, {x});
  x = graph.add(node::Multiply{}, {x, graph.constant("window", window_of(problem))});
  x = graph.add(transform_of_frames(halved ? Kind::real_to_complex : Kind::complex, length, Direction::forward, 1),
                {x});
  x = graph.add(node::Magnitude{2}, {x});
  if (problem.averaged) x = graph.add(node::Sum{1}, {x});

  // A bin of a halved spectrum also stands for its mirror image, unless it is its own.
  std::vector<long double> weights(graph.nodes[x].shape.back(), problem.averaged ? 1.0L / cut.framing.frames : 1);
  for (Index bin = 1; halved && 2 * bin < length; ++bin) weights[bin] *= 2;
  x = graph.add(node::Multiply{}, {x, graph.constant("weights", weights)});
  graph.operands[1] = result_of("output", cut.window.type, graph.nodes[x].shape);
  graph.write(x, 1);
  return graph;
}

Welch::Welch(const WelchProblem& problem, const Options& options) : Job(graph_of(problem), options) {}

}  // namespace texfft
