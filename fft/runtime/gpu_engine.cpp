// The engines of a GPU. Each puts a call into its kernels' arguments.

#include <array>
#include <ranges>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/codegen/direct_text.hpp>
#include <texfft/fft/device/conv/arguments.cuh>
#include <texfft/fft/runtime/engine.hpp>
#include <texfft/fft/runtime/program.hpp>

namespace texfft::detail {
namespace {

class Scheduled : public Engine {
 public:
  Scheduled(const Schedule& schedule, const Options& options) : program_(schedule, options) {}

  [[nodiscard]] std::size_t workspace_bytes() const override { return program_.schedule().region_start(Slot::count); }
  [[nodiscard]] std::string describe() const override { return program_.describe_tables(); }
  [[nodiscard]] const Program* program() const override { return &program_; }

 private:
  Program program_;
};

class StepsEngine final : public Scheduled {
 public:
  StepsEngine(const Steps& steps, const Schedule& schedule, const Options& options)
      : Scheduled(schedule, options),
        complex_output_(steps.steps.back().kind != Kind::complex_to_real),
        round_trip_(steps.round_trip) {}

  void run(const Call& call) const override {
    const double sign = call.direction == Direction::inverse ? -1 : 1;
    PortArguments arguments = {{.arrays = {const_cast<void*>(call.input), call.output}}, call.values};
    arguments.array(Slot::staging) = arguments.array(Slot::input);  // unless the workspace has a region for it
    arguments.set_factors({sign, call.scale, call.scale * (!complex_output_ ? 1 : round_trip_ ? -1 : sign)});
    program()->run(arguments, call.workspace, call.stream);
  }

 private:
  bool complex_output_;
  bool round_trip_;
};

ConvArguments signal_arguments(const OverlapSave& work) {
  const Geometry& geometry = work.geometry;
  const Tiles& tiles = work.tiles;
  ConvArguments arguments{};
  arguments.border = geometry.border;
  for (std::size_t i = 0; i < tiles.axes.size(); ++i) {
    const ConvAxis& axis = geometry.convolved[i];
    const AxisTiles& cut = tiles.axes[i];
    arguments.axes[i] = {.tiles = FastDivisor::of(cut.count),
                         .step = static_cast<int>(cut.step),
                         .lead = static_cast<int>(cut.lead),
                         .origin = axis.shift - cut.lead,
                         .signal = axis.signal,
                         .output = axis.output,
                         .signal_stride = static_cast<int>(axis.signal_stride),
                         .output_stride = static_cast<int>(axis.output_stride)};
  }
  BatchAxis* next = arguments.batch;
  for (const bool bank : {false, true}) {
    Index spectrum_stride = tiles.tile_points();
    for (const ConvAxis& axis : geometry.batch | std::views::reverse) {
      if (is_bank(axis) == bank) {
        *next++ = {FastDivisor::of(axis.output), axis.signal_stride, axis.output_stride,
                   axis.filter > 1 ? spectrum_stride : 0};
      }
      spectrum_stride *= axis.filter;
    }
  }
  return arguments;
}

/// Reads each filter at `filter` as the one tile of a signal.
ConvArguments filter_arguments(const OverlapSave& work, const void* filter) {
  const Geometry& geometry = work.geometry;
  const Tiles& tiles = work.tiles;
  ConvArguments arguments{};
  arguments.border = Border::zero;
  const double scale = 1 / static_cast<double>(tiles.tile_points());
  arguments.set_factors({geometry.correlates ? -1.0 : 1.0, scale, scale});
  for (std::size_t i = 0; i < tiles.axes.size(); ++i) {
    const ConvAxis& axis = geometry.convolved[i];
    arguments.axes[i] = {.signal = axis.filter, .signal_stride = static_cast<int>(axis.filter_stride)};
  }
  BatchAxis* next = arguments.batch;
  for (const ConvAxis& axis : geometry.batch | std::views::reverse) {
    if (axis.filter > 1) *next++ = {.extent = FastDivisor::of(axis.filter), .signal_stride = axis.filter_stride};
  }
  arguments.array(Slot::input) =
      const_cast<std::byte*>(static_cast<const std::byte*>(filter)) + geometry.first_tap * work.filter_type.bytes();
  return arguments;
}

class ConvolutionEngine final : public Scheduled {
 public:
  ConvolutionEngine(const OverlapSave& work, const Options& options)
      : Scheduled(work.convolve, options), work_(work), transform_filters_(work.transform_filters, options) {}

  void transform_filter(const void* filter, const Call& call) const override {
    ConvArguments arguments = filter_arguments(work_, filter);
    arguments.array(Slot::spectrum) = call.spectrum;
    transform_filters_.run(arguments, nullptr, call.stream);
  }

  void run(const Call& call) const override {
    ConvArguments arguments = arguments_;
    static_cast<PortValues&>(arguments) = call.values;
    arguments.array(Slot::input) = const_cast<void*>(call.input);
    arguments.array(Slot::spectrum) = call.spectrum;
    arguments.array(Slot::output) = call.output;
    program()->run(arguments, call.workspace, call.stream);
  }

  /// The spectra of all filters lie end to end, in the filters' order.
  [[nodiscard]] std::size_t spectrum_bytes() const override {
    return work_.geometry.filters() * work_.tiles.tile_points() *
           ElementType{work_.convolve.precision, Domain::complex}.bytes();
  }

 private:
  OverlapSave work_;
  Program transform_filters_;
  ConvArguments arguments_ = signal_arguments(work_);
};

class DirectEngine final : public Engine {
 public:
  DirectEngine(const DirectSum& work, const Options& options)
      : arguments_(work.arguments), kernel_(Kernel::load(source_of(work), options.device.ordinal())) {}

  void run(const Call& call) const override {
    DirectArguments arguments = arguments_;
    static_cast<PortValues&>(arguments) = call.values;
    arguments.signal = const_cast<void*>(call.input);
    arguments.output = call.output;
    kernel_->launch({ceil_div<Index>(arguments.threads, kDirectThreads), kDirectThreads}, call.stream, arguments);
  }

 private:
  DirectArguments arguments_;
  std::shared_ptr<const Kernel> kernel_;
};

/// But for the arrays' addresses.
CausalArguments causal_arguments(const CausalProblem& problem, const Segments& segments, Index turns) {
  CausalArguments arguments{};
  for (int array = 0; array < kCausalArrays; ++array) {
    if (!problem.formats[array]) continue;
    const Shape strides = problem.operand(static_cast<CausalArray>(array)).strides;
    arguments.rows[array] = {.batch_stride = strides[0], .channel_stride = strides[1]};
  }
  arguments.length = problem.length;
  arguments.taps = static_cast<int>(problem.taps);
  arguments.step = static_cast<int>(segments.step);
  arguments.lead = problem.is_forward() ? static_cast<int>(segments.lead) : 0;  // a correlation looks ahead
  arguments.turns = static_cast<int>(turns);
  arguments.row_segments = FastDivisor::of(segments.per_row);
  arguments.channel_segments = FastDivisor::of(segments.per_channel);
  arguments.slices = FastDivisor::of(ceil_div(segments.per_channel, turns));
  return arguments;
}

/// Has the arguments start at that channel of the call's arrays.
void point_at(Index channel, const CausalProblem& problem, const Call& call, CausalArguments& arguments) {
  for (int array = 0; array < kCausalArrays; ++array) {
    if (!problem.formats[array]) continue;
    const auto bytes =
        static_cast<Index>(ElementType{problem.precision, Domain::real, *problem.formats[array]}.bytes());
    const InputPointer operand = call.operands[problem.place_of(static_cast<CausalArray>(array))];
    CausalRows& rows = arguments.rows[array];
    rows.address = static_cast<std::byte*>(const_cast<void*>(operand.address)) + channel * rows.channel_stride * bytes;
  }
}

class CausalEngine final : public Scheduled {
 public:
  CausalEngine(const CausalSchedule& work, const Options& options)
      : Scheduled(work.schedule, options),
        problem_(work.problem),
        chunk_(work.segments.channels),
        arguments_(causal_arguments(work.problem, work.segments, work.turns)) {}

  void run(const Call& call) const override {
    CausalArguments arguments = arguments_;
    for (Index next = 0; next < problem_.channels; next += chunk_) {
      // All chunks have one size, so the last may compute a few channels again.
      point_at(std::min(next, problem_.channels - chunk_), problem_, call, arguments);
      program()->run(arguments, call.workspace, call.stream);
    }
  }

 private:
  CausalProblem problem_;
  Index chunk_;  ///< channels
  CausalArguments arguments_;
};

class DirectCausalEngine final : public Engine {
 public:
  DirectCausalEngine(const DirectCausal& work, const Options& options)
      : work_(work),
        arguments_(causal_arguments(work.problem, work.runs, work.turns * work.threads)),
        slices_(Kernel::load(source_of(work, true), options.device.ordinal())),
        channels_(work.problem.sums() ? Kernel::load(source_of(work, false), options.device.ordinal()) : nullptr) {}

  void run(const Call& call) const override {
    const CausalProblem& problem = work_.problem;
    CausalArguments arguments = arguments_;
    point_at(0, problem, call, arguments);
    arguments.array(Slot::scratch) = call.output;
    const Index shared_bytes = work_.threads * work_.share_bytes();
    slices_->launch({problem.channels * work_.slices(), work_.threads, shared_bytes}, call.stream, arguments);
    if (channels_) channels_->launch({problem.channels, work_.threads, shared_bytes}, call.stream, arguments);
  }

 private:
  DirectCausal work_;
  CausalArguments arguments_;
  std::shared_ptr<const Kernel> slices_;
  std::shared_ptr<const Kernel> channels_;
};

class SweepEngine final : public Engine {
 public:
  SweepEngine(const Sweep& sweep, const Options& options)
      : sweep_(sweep), kernel_(Kernel::load(source_of(sweep), options.device.ordinal())) {}

  void run(const Call& call) const override {
    kernel_->launch({ceil_div(sweep_.count, kSweepThreads), kSweepThreads}, call.stream, arguments_of(sweep_, call),
                    sweep_.count);
  }

 private:
  static KernelSource source_of(const Sweep& sweep) {
    constexpr std::array kLoops = {"SumMoments", "FitTrend", "SumRows", "WeighSamples", "AddFrames", "WrapTaps"};
    const auto [precision, domain, format] = sweep.signal;
    return {{"texfft/fft/device/sweep_kernel.cuh"},
            concat("sweep<", kLoops[static_cast<int>(sweep.loop)], "<", real_type(precision), ", ",
                   stored_type({precision, Domain::real, format}), ", ", domain == Domain::real ? 1 : 2, ">>")};
  }

  Sweep sweep_;
  std::shared_ptr<const Kernel> kernel_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const Section& section, const Options& options) {
  const auto& work = section.work;
  if (const auto* steps = std::get_if<Steps>(&work))
    return std::make_unique<StepsEngine>(*steps, section.schedule, options);
  if (const auto* tiled = std::get_if<OverlapSave>(&work)) return std::make_unique<ConvolutionEngine>(*tiled, options);
  if (const auto* causal = std::get_if<CausalSchedule>(&work)) return std::make_unique<CausalEngine>(*causal, options);
  if (const auto* sum = std::get_if<DirectSum>(&work)) return std::make_unique<DirectEngine>(*sum, options);
  if (const auto* sum = std::get_if<DirectCausal>(&work)) return std::make_unique<DirectCausalEngine>(*sum, options);
  return std::make_unique<SweepEngine>(std::get<Sweep>(work), options);
}

}  // namespace texfft::detail
