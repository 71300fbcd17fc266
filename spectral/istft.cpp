#include <texfft/spectral/stft.hpp>

#include <texfft/core/text.hpp>
#include <texfft/spectral/framing.hpp>
#include <texfft/spectral/sweep.hpp>

namespace texfft {
namespace {

using namespace detail;

/// Blocks add the frames in shared memory where they can. Otherwise the frames pass through the workspace.
class IstftEngine final : public Engine {
 public:
  IstftEngine(const IstftProblem& problem, const View& spectrum, const View& signals, const Options& options)
      : type_(problem.frames.type),
        signals_(signals),
        framing_(framing_of(problem.frames, problem.centred)),
        weigh_(Sweep::weigh_samples, type_, options) {
    const Kind kind = type_.domain == Domain::real ? Kind::complex_to_real : Kind::complex;
    const auto steps = [&](const View& from, View to) {
      to.port.adaptors.emplace_back(Framed::windowed);
      return transform_of_frames(kind, framing_.length, from, to, type_.precision, options);
    };
    const auto steps_in_turns = [&](const Framing& framing, Index runs) {
      View from = spectrum;
      from.shape[1] = runs;
      from.strides[1] *= framing.run_frames;
      from.port.adaptors.emplace_back(Framed::in_turns);
      View to = frames_in(signals, framing, runs);
      to.port = {port_for(type_, type_.domain).stored, {Framed::overlap_added}};
      return steps(from, to);
    };
    framing_.frames = problem.count;
    framing_.frame_stride = spectrum.strides[1];
    framing_.lead = (framing_.length - 1) / framing_.hop;
    // Lines that lie a run apart would each use a sliver of a sector.
    if (problem.count == 1 || std::abs(spectrum.strides[2]) <= std::abs(spectrum.strides[1])) {
      const Index hops = ceil_div(framing_.samples + framing_.margin, framing_.hop);
      transform_ = engine_in_turns(steps_in_turns, hops, framing_, options);
    }
    if (!transform_) {
      const View frames =
          view_of(Place::output, {spectrum.shape[0], problem.count, framing_.length}, {}, "array of frames");
      transform_ = make_engine(steps(spectrum, frames), options);
      add_.emplace(Sweep::add_frames, type_, options);
      frames_ = regions_.add(element_count(frames.shape) * bytes_of(type_.domain));
    }
    weights_ = regions_.add(framing_.samples * bytes_of(Domain::real));
    scratch_ = regions_.add(static_cast<Index>(transform_->workspace_bytes()));
  }

  void run(const Call& call) const override {
    PortValues values = {framing_};
    values.framing.window = call.values->framing.window;
    values.framing.weights = Regions::at(call, weights_);
    weigh_.run({.to = Regions::at(call, weights_), .framing = values.framing}, framing_.samples, call.stream);
    void* output = add_ ? Regions::at(call, frames_) : call.output;
    transform_->run(
        {call.input, output, Regions::at(call, scratch_), call.stream, Direction::inverse, call.scale, &values});
    if (!add_) return;
    add_->run({output, call.output, values.framing, signals_.strides[0], signals_.strides[1]},
              element_count(signals_.shape), call.stream);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return regions_.bytes(); }
  [[nodiscard]] std::size_t held_bytes() const override { return transform_->held_bytes(); }

  [[nodiscard]] std::string describe() const override {
    if (add_) return transform_->describe() + "frames are added from the workspace\n";
    return concat(transform_->describe(), "frames are added on chip, in runs of ", framing_.run_frames, "\n");
  }

 private:
  [[nodiscard]] Index bytes_of(Domain domain) const {
    return static_cast<Index>(ElementType{type_.precision, domain}.bytes());
  }

  ElementType type_;
  View signals_;
  Framing framing_;
  Sweep weigh_;
  std::unique_ptr<Engine> transform_;
  std::optional<Sweep> add_;
  Regions regions_;
  Index frames_ = 0;
  Index weights_ = 0;
  Index scratch_ = 0;
};

std::shared_ptr<const Executor> executor_of(const IstftProblem& problem, const Options& options) {
  const Frames& frames = problem.frames;
  const View signals = signals_of(frames, Place::output);
  check_no_overlap(signals, "signal");
  if (problem.count < 1) throw InvalidArgument(concat("there are ", problem.count, " frames, but must be 1 or more"));
  if (frames.hop > frames.length) {
    throw InvalidArgument(concat("a hop of ", frames.hop, " leaves gaps between frames of ", frames.length));
  }
  const ElementType input = {frames.type.precision, Domain::complex, problem.spectrum_format};
  const Index bins = frames.type.domain == Domain::real ? frames.length / 2 + 1 : frames.length;
  View spectrum = view_of(Place::input, {frames.batch, problem.count, bins}, problem.spectrum_strides, "spectrum");
  spectrum.port = port_for(input, Domain::complex);

  const Signature signature = {.title = "inverse short-time transform of " + text_of(frames),
                               .input = operand_of("spectrum", input, spectrum),
                               .output = operand_of("signal", frames.type, signals),
                               .output_shape = signals.shape,
                               .scale = problem.scale / static_cast<double>(frames.length),
                               .factors = Operand{"window", {input.precision, Domain::real}, {0, frames.length}}};
  return std::make_shared<Executor>(signature, options, [&](const Options& chosen) {
    return std::make_unique<IstftEngine>(problem, spectrum, signals, chosen);
  });
}

}  // namespace

Istft::Istft(const IstftProblem& problem, const Options& options) : SpectralJob(executor_of(problem, options)) {}

void Istft::execute(InputPointer spectrum, InputPointer window, OutputPointer signal, Stream stream,
                    WorkspaceView workspace) const {
  executor().run({.stream = stream}, spectrum, signal, workspace, {window});
}

}  // namespace texfft
