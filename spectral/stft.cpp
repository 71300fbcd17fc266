#include <texfft/spectral/stft.hpp>

#include <texfft/core/text.hpp>
#include <texfft/spectral/graph_of.hpp>

namespace texfft {
namespace {

using namespace detail;

Continuation continuation_of(Centring centring, Index samples) {
  if (centring == Centring::reflect) return {0, 2 * samples - 2, -1};
  if (centring == Centring::circular) return {samples, -samples, 1};
  return {0, samples - 1, 0, centring == Centring::constant};
}

void check(const StftProblem& problem, const Framing& framing) {
  if (!(problem.power >= 0)) throw InvalidArgument(concat("the power is ", problem.power, ", but must be 0 or more"));
  if (problem.centring == Centring::circular && framing.samples > kMaxLength) {
    throw InvalidArgument(
        concat("a circular signal has ", framing.samples, " samples, over the limit of 2^", kMaxStages));
  }
  const bool reflects = problem.centring == Centring::reflect;
  if ((reflects || problem.centring == Centring::circular) && framing.samples < framing.margin + (reflects ? 1 : 0)) {
    throw InvalidArgument(concat("a signal of ", framing.samples, " samples is too short to ",
                                 reflects ? "reflect " : "wrap ", framing.margin, " at each end"));
  }
}

}  // namespace

Graph detail::graph_of(const StftProblem& problem) {
  const Frames& frames = problem.frames;
  FramedSignals cut(frames, problem.centring != Centring::none);
  cut.count_frames();
  cut.framing.continuation = continuation_of(problem.centring, frames.samples);
  check(problem, cut.framing);

  Graph graph = {"short-time transform of " + cut.text, frames.type.precision, {cut.signals, {}, cut.window}};
  const Kind kind = problem.one_sided && frames.type.domain == Domain::real ? Kind::real_to_complex : Kind::complex;
  NodeId x = graph.add(node::Frames{cut.framing}, {graph.read(0)});
  x = graph.add(node::Multiply{}, {x, graph.read(2)});
  x = graph.add(transform_of_frames(kind, frames.length, Direction::forward, problem.scale), {x});
  if (problem.power > 0) x = graph.add(node::Magnitude{problem.power}, {x});
  graph.operands[1] =
      result_of("output", {graph.precision, graph.nodes[x].domain, problem.output_format}, graph.nodes[x].shape);
  graph.write(x, 1);
  return graph;
}

Graph detail::graph_of(const IstftProblem& problem) {
  const Frames& frames = problem.frames;
  FramedSignals cut(frames, problem.centred);
  const Operand signals = result_of("signal", frames.type, cut.signals.shape, cut.signals.strides);
  if (problem.count < 1) throw InvalidArgument(concat("there are ", problem.count, " frames, but must be 1 or more"));
  if (frames.hop > frames.length) {
    throw InvalidArgument(concat("a hop of ", frames.hop, " leaves gaps between frames of ", frames.length));
  }
  cut.framing.frames = problem.count;
  const bool real = frames.type.domain == Domain::real;
  const Operand spectra =
      operand_of("spectrum", {frames.type.precision, Domain::complex, problem.spectrum_format},
                 {frames.batch, problem.count, real ? frames.length / 2 + 1 : frames.length}, problem.spectrum_strides);

  Graph graph = {"inverse short-time transform of " + cut.text, frames.type.precision, {spectra, signals, cut.window}};
  const double scale = problem.scale / static_cast<double>(frames.length);
  const NodeId window = graph.read(2);
  NodeId x = graph.add(
      transform_of_frames(real ? Kind::complex_to_real : Kind::complex, frames.length, Direction::inverse, scale),
      {graph.read(0)});
  x = graph.add(node::Multiply{}, {x, window});
  graph.write(graph.add(node::OverlapAdd{cut.framing}, {x, window}), 1);
  return graph;
}

Stft::Stft(const StftProblem& problem, const Options& options) : Job(graph_of(problem), options) {}

Istft::Istft(const IstftProblem& problem, const Options& options) : Job(graph_of(problem), options) {}

}  // namespace texfft
