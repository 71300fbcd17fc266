#include <texfft/spectral/stft.hpp>

#include <texfft/core/text.hpp>
#include <texfft/spectral/framing.hpp>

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

std::shared_ptr<const Executor> executor_of(const StftProblem& problem, const Options& options) {
  const Frames& frames = problem.frames;
  const Precision precision = frames.type.precision;
  const View signals = signals_of(frames, Place::input);
  Framing framing = framing_of(frames, problem.centring != Centring::none);
  framing.frames = whole_frames(framing);
  framing.continuation = continuation_of(problem.centring, frames.samples);
  check(problem, framing);

  const bool halved = problem.one_sided && frames.type.domain == Domain::real;
  View from = frames_in(signals, framing, framing.frames);
  from.port = port_for(frames.type, halved ? Domain::real : Domain::complex);
  if (framing.margin > 0) from.port.adaptors.emplace_back(Framed::continued);
  from.port.adaptors.emplace_back(Framed::windowed);

  const ElementType output = {precision, problem.power > 0 ? Domain::real : Domain::complex, problem.output_format};
  View to = view_of(Place::output, {frames.batch, framing.frames, halved ? frames.length / 2 + 1 : frames.length}, {},
                    "output");
  to.port = port_for(output, Domain::complex);
  if (problem.power > 0) to.port.adaptors.emplace_back(Magnitude{problem.power == 1 ? 1 : problem.power == 2 ? 2 : 0});

  const Signature signature = {.title = "short-time transform of " + text_of(frames),
                               .input = operand_of("signal", frames.type, signals),
                               .output = operand_of("output", output, to),
                               .output_shape = to.shape,
                               .scale = problem.scale,
                               .factors = Operand{"window", {precision, Domain::real}, {0, frames.length}},
                               .values = {.framing = framing, .exponent = problem.power}};
  return std::make_shared<Executor>(signature, options, [&](const Options& chosen) {
    const Kind kind = halved ? Kind::real_to_complex : Kind::complex;
    return make_engine(transform_of_frames(kind, frames.length, from, to, precision, chosen), chosen);
  });
}

}  // namespace

Stft::Stft(const StftProblem& problem, const Options& options) : SpectralJob(executor_of(problem, options)) {}

void Stft::execute(InputPointer signal, InputPointer window, OutputPointer output, Stream stream,
                   WorkspaceView workspace) const {
  executor().run({.stream = stream}, signal, output, workspace, {window});
}

}  // namespace texfft
