#include <texfft/spectral/welch.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <texfft/core/text.hpp>
#include <texfft/spectral/framing.hpp>
#include <texfft/spectral/sweep.hpp>

namespace texfft {
namespace {

using namespace detail;

/// The rows that one thread adds.
constexpr Index kGroupRows = 32;

Index transform_length(const WelchProblem& problem) {
  return problem.transform_length == 0 ? problem.frames.length : problem.transform_length;
}

bool is_halved(const WelchProblem& problem) { return problem.one_sided && problem.frames.type.domain == Domain::real; }

Index bins_of(const WelchProblem& problem) {
  return is_halved(problem) ? transform_length(problem) / 2 + 1 : transform_length(problem);
}

std::vector<double> window_of(const WelchProblem& problem) {
  if (!problem.window.empty()) return problem.window;
  const Index length = problem.frames.length;
  std::vector<double> hann(length, 1);
  for (Index j = 0; j < length && length > 1; ++j) {
    hann[j] = std::pow(std::sin(std::numbers::pi * static_cast<double>(j) / static_cast<double>(length)), 2);
  }
  return hann;
}

/// The rounding of these sums scales every bin. In double it would outweigh that of the transform.
long double norm_of(const std::vector<double>& window, const WelchProblem& problem) {
  if (problem.scaling == Scaling::spectrum) return std::accumulate(window.begin(), window.end(), 0.0L);
  return std::sqrt(std::inner_product(window.begin(), window.end(), window.begin(), 0.0L) * problem.sample_rate);
}

/// The window where the engine reads it, scaled so that a squared bin is a periodogram's.
class Window {
 public:
  Window(const WelchProblem& problem, Device device) {
    const std::vector<double> values = window_of(problem);
    const long double norm = norm_of(values, problem);
    problem.frames.type.precision == Precision::f32 ? keep<float>(values, norm, device)
                                                    : keep<double>(values, norm, device);
  }

  [[nodiscard]] const void* address() const { return on_gpu_ ? on_gpu_.get() : on_host_.get(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  template <class Real>
  void keep(const std::vector<double>& values, long double norm, Device device) {
    const auto scaled = std::make_shared<Real[]>(values.size());
    std::ranges::transform(values, scaled.get(), [&](double value) { return static_cast<Real>(value / norm); });
    bytes_ = values.size() * sizeof(Real);
    if (device.is_gpu()) {
      on_gpu_ = upload(device.ordinal(), scaled.get(), bytes_);
    } else {
      on_host_ = scaled;
    }
  }

  std::size_t bytes_ = 0;
  std::shared_ptr<const void> on_host_;
  DeviceBuffer on_gpu_;
};

/// The transform leaves a row of powers for each run of segments, and sweeps then add the rows, a group at a time.
class WelchEngine final : public Engine {
 public:
  WelchEngine(const WelchProblem& problem, const View& signals, const Framing& framing, const Options& options)
      : window_(problem, options.device), framing_(framing), sum_rows_(Sweep::sum_rows, problem.frames.type, options) {
    framing_.window = window_.address();
    framing_.frame_stride = framing.hop * signals.strides[1];
    plan_transform(problem, signals, options);
    if (problem.detrend != Detrend::none) plan_trends(problem, signals, options);
    plan_sums(problem);
  }

  void run(const Call& call) const override {
    PortValues values = {framing_};
    values.framing.trends = Regions::at(call, trends_);
    const auto sweep = [&](const Stage& stage) {
      SweepArguments arguments = stage.arguments;
      arguments.from = stage.from == kCallers ? call.input : Regions::at(call, stage.from);
      arguments.to = stage.to == kCallers ? call.output : Regions::at(call, stage.to);
      stage.sweep.run(arguments, stage.count, call.stream);
    };
    std::ranges::for_each(before_, sweep);
    transform_->run({call.input, Regions::at(call, powers_), Regions::at(call, scratch_), call.stream,
                     Direction::forward, 1, &values});
    std::ranges::for_each(after_, sweep);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return regions_.bytes(); }
  [[nodiscard]] std::size_t held_bytes() const override { return window_.bytes() + transform_->held_bytes(); }

  [[nodiscard]] std::string describe() const override {
    return concat(transform_->describe(), "segments are summed in runs of ", framing_.run_frames, "\n");
  }

 private:
  /// In place of a region, the call's input or output.
  static constexpr Index kCallers = -1;

  struct Stage {
    Sweep sweep;
    SweepArguments arguments;
    Index count;
    Index from;
    Index to;
  };

  static Index real_bytes(const WelchProblem& problem) {
    return static_cast<Index>(ElementType{problem.frames.type.precision, Domain::real}.bytes());
  }

  [[nodiscard]] Index runs() const { return ceil_div(framing_.frames, framing_.run_frames); }

  void plan_transform(const WelchProblem& problem, const View& signals, const Options& options) {
    const ElementType type = problem.frames.type;
    const auto steps = [&](const Framing& framing, Index runs, bool in_turns = true) {
      View from = frames_in(signals, framing, runs);
      from.port = port_for(type, is_halved(problem) ? Domain::real : Domain::complex);
      if (in_turns) from.port.adaptors.emplace_back(Framed::in_turns);
      if (problem.detrend != Detrend::none) from.port.adaptors.emplace_back(Framed::detrended);
      from.port.adaptors.emplace_back(Framed::windowed);
      View to = view_of(Place::output, {signals.shape[0], runs, bins_of(problem)}, {}, "array of periodograms");
      to.port = {ElementType{type.precision, Domain::real}};
      if (in_turns) to.port.adaptors.emplace_back(Framed::summed);
      to.port.adaptors.emplace_back(Magnitude{2});
      const Kind kind = is_halved(problem) ? Kind::real_to_complex : Kind::complex;
      return transform_of_frames(kind, transform_length(problem), from, to, type.precision, options);
    };
    if (problem.averaged) transform_ = engine_in_turns(steps, framing_.frames, framing_, options);
    if (!transform_) transform_ = make_engine(steps(framing_, framing_.frames, false), options);
    scratch_ = regions_.add(static_cast<Index>(transform_->workspace_bytes()));
    powers_ = regions_.add(signals.shape[0] * runs() * bins_of(problem) * real_bytes(problem));
  }

  void plan_trends(const WelchProblem& problem, const View& signals, const Options& options) {
    const Index segments = signals.shape[0] * framing_.frames;
    const Index trend_bytes =
        problem.frames.type.precision == Precision::f32 ? sizeof(Trend<float>) : sizeof(Trend<double>);
    const int lanes = std::clamp(std::max(std::min(framing_.length / 32, 32), framing_.length / 256), 1, 4096);
    const SweepArguments arguments = {.framing = framing_,
                                      .signal_stride = signals.strides[0],
                                      .sample_stride = signals.strides[1],
                                      .lanes = lanes,
                                      .scale = problem.detrend == Detrend::linear ? 1.0 : 0.0};
    const Index moments = regions_.add(segments * lanes * Index{sizeof(Moments)});
    trends_ = regions_.add(segments * trend_bytes);
    before_ = {{{Sweep::sum_moments, problem.frames.type, options}, arguments, segments * lanes, kCallers, moments},
               {{Sweep::fit_trend, problem.frames.type, options}, arguments, segments, moments, trends_}};
  }

  void plan_sums(const WelchProblem& problem) {
    const Index bins = bins_of(problem);
    const Index row_count = problem.frames.batch * bins;
    Index rows = runs();
    Index from = powers_;
    while (problem.averaged && rows > kGroupRows) {
      const Index groups = ceil_div(rows, kGroupRows);
      const Index to = regions_.add(groups * row_count * real_bytes(problem));
      after_.push_back(
          {sum_rows_, {.rows = rows, .group_rows = kGroupRows, .bins = bins}, groups * row_count, from, to});
      rows = groups;
      from = to;
    }
    const SweepArguments last = {.rows = rows,
                                 .group_rows = problem.averaged ? rows : 1,
                                 .bins = bins,
                                 .doubled_end = is_halved(problem) ? ceil_div(transform_length(problem), 2) : 0,
                                 .scale = problem.averaged ? 1 / static_cast<double>(framing_.frames) : 1};
    after_.push_back({sum_rows_, last, rows / last.group_rows * row_count, from, kCallers});
  }

  Window window_;
  Framing framing_;
  Sweep sum_rows_;
  std::unique_ptr<Engine> transform_;
  std::vector<Stage> before_;
  std::vector<Stage> after_;
  Regions regions_;
  Index scratch_ = 0;
  Index powers_ = 0;
  Index trends_ = 0;
};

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

std::shared_ptr<const Executor> executor_of(const WelchProblem& problem, const Options& options) {
  const Frames& frames = problem.frames;
  const View signals = signals_of(frames, Place::input);
  check(problem);
  Framing framing = framing_of(frames, false);
  framing.frames = whole_frames(framing);
  Shape shape = {frames.batch, bins_of(problem)};
  if (!problem.averaged) shape.insert(shape.begin() + 1, framing.frames);
  const Signature signature = {.title = "Welch's spectrum of " + text_of(frames),
                               .input = operand_of("signal", frames.type, signals),
                               .output = {"output", {frames.type.precision, Domain::real}, {0, element_count(shape)}},
                               .output_shape = shape};
  return std::make_shared<Executor>(signature, options, [&](const Options& chosen) {
    return std::make_unique<WelchEngine>(problem, signals, framing, chosen);
  });
}

}  // namespace

Welch::Welch(const WelchProblem& problem, const Options& options) : SpectralJob(executor_of(problem, options)) {}

void Welch::execute(InputPointer signal, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  executor().run({.stream = stream}, signal, output, workspace);
}

}  // namespace texfft
