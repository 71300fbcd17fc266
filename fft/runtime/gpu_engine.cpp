// The engines of a GPU. Each puts a call into its kernels' arguments.

#include <ranges>

#include <texfft/core/integers.hpp>
#include <texfft/fft/codegen/generic.hpp>
#include <texfft/fft/codegen/loop_text.hpp>
#include <texfft/fft/device/conv/arguments.cuh>
#include <texfft/fft/runtime/engine.hpp>
#include <texfft/fft/runtime/program.hpp>

namespace texfft::detail {
namespace {

class Scheduled : public Engine {
 public:
  Scheduled(const Schedule& schedule, const Options& options) : program_(schedule, options) {}

  [[nodiscard]] std::size_t workspace_bytes() const override { return program_.schedule().region_start(Slot::count); }
  [[nodiscard]] std::string describe() const override {
    return program_.describe_tables() + program_.describe_kernels();
  }
  [[nodiscard]] const Program* program() const override { return &program_; }

 private:
  Program program_;
};

class StepsEngine final : public Scheduled {
 public:
  StepsEngine(const Steps& steps, const Schedule& schedule, const Options& options)
      : Scheduled(schedule, options), steps_(steps) {}

  void run(const Call& call) const override {
    const double sign = call.direction == Direction::inverse ? -1 : 1;
    const bool real_output = steps_.steps.back().kind == Kind::complex_to_real;
    FormulaArguments arguments = {{{.arrays = {const_cast<void*>(call.input), call.output}}, call.values}};
    std::ranges::copy(call.words, arguments.words);
    arguments.array(Slot::staging) = arguments.array(Slot::input);  // unless the workspace has a region for it
    arguments.set_factors({sign, call.scale, call.scale * (real_output ? 1 : steps_.round_trip ? -sign : sign)});
    program()->run(arguments, call.workspace, call.stream);
  }

 private:
  const Steps& steps_;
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
  const OverlapSave& work_;
  Program transform_filters_;
  ConvArguments arguments_ = signal_arguments(work_);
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
  CausalEngine(const CausalSchedule& work, const Options& options) : Scheduled(work.schedule, options), work_(work) {}

  void run(const Call& call) const override {
    CausalArguments arguments = arguments_;
    const Index channels = work_.problem.channels, chunk = work_.segments.channels;
    for (Index next = 0; next < channels; next += chunk) {
      // All chunks have one size, so the last may compute a few channels again.
      point_at(std::min(next, channels - chunk), work_.problem, call, arguments);
      program()->run(arguments, call.workspace, call.stream);
    }
  }

 private:
  const CausalSchedule& work_;
  CausalArguments arguments_ = causal_arguments(work_.problem, work_.segments, work_.turns);
};

/// A sweep, a direct sum or the loop of a formula.
class LoopEngine final : public Engine {
 public:
  LoopEngine(const Section& section, const Options& options) : work_(section.work) {
    const int gpu = options.device.ordinal();
    const std::vector<KernelSource> sources = loop_kernels_of(section);
    const auto load = [=, this] {
      for (const KernelSource& source : sources) kernels_.push_back(Kernel::load(source, gpu));
      return true;
    };
    const auto* sum = std::get_if<DirectSum>(&work_);
    if (sum != nullptr && !sources[0].contracts && options.kernels > Kernels::tuned) {
      generic_ = Kernel::load(generic_source("generic_direct_sum", sum->geometry.type.precision), gpu);
      late_.emplace(options.kernels, sources, gpu, product_of(sum->geometry.output_shape) * sum->output_type.bytes(),
                    load);
    } else {
      load();
    }
    if (const auto* work = std::get_if<DirectCausal>(&work_))
      causal_ = causal_arguments(work->problem, work->runs, work->turns * work->threads);
  }

  void run(const Call& call) const override {
    if (const auto* sweep = std::get_if<Sweep>(&work_)) return launch(*sweep, call);
    if (const auto* sum = std::get_if<DirectSum>(&work_)) return launch(*sum, call);
    if (const auto* loop = std::get_if<FormulaLoop>(&work_)) return launch(*loop, call);
    launch(std::get<DirectCausal>(work_), call);
  }

  [[nodiscard]] std::string describe() const override { return late_ ? late_->describe() : ""; }

 private:
  void launch(const Sweep& sweep, const Call& call) const {
    const Grid grid = {ceil_div(sweep.count, kSweepThreads), kSweepThreads};
    kernels_[0]->launch(grid, call.stream, arguments_of(sweep, call), sweep.count);
  }

  void launch(const FormulaLoop& loop, const Call& call) const {
    FormulaWords arguments = {};
    std::ranges::copy(call.words, arguments.words);
    const Grid grid = {loop.blocks(), kLoopThreads, loop.lanes > 1 ? kLoopThreads * Index{sizeof(double)} : 0};
    kernels_[0]->launch(grid, call.stream, arguments, loop.items, loop.terms);
  }

  void launch(const DirectSum& work, const Call& call) const {
    DirectArguments arguments = work.arguments;
    static_cast<PortValues&>(arguments) = call.values;
    arguments.signal = const_cast<void*>(call.input);
    arguments.output = call.output;
    const auto grid = [](Index threads) { return Grid{ceil_div(threads, kDirectThreads), kDirectThreads}; };
    if (!late_ || late_->serve(call.stream))
      return kernels_[0]->launch(grid(arguments.threads), call.stream, arguments);
    const AnyDirectSum sum = {work.along,
                              work.axes,
                              work.convolved,
                              any_element(work.signal_type),
                              any_element(work.geometry.type),
                              any_element(work.output_type),
                              product_of(work.geometry.output_shape)};
    generic_->launch(grid(sum.outputs), call.stream, arguments, sum);
  }

  void launch(const DirectCausal& work, const Call& call) const {
    const CausalProblem& problem = work.problem;
    CausalArguments arguments = causal_;
    point_at(0, problem, call, arguments);
    arguments.array(Slot::scratch) = call.output;
    const Index shared_bytes = work.threads * work.share_bytes();
    kernels_[0]->launch({problem.channels * work.slices(), work.threads, shared_bytes}, call.stream, arguments);
    if (problem.sums()) kernels_[1]->launch({problem.channels, work.threads, shared_bytes}, call.stream, arguments);
  }

  const decltype(Section::work)& work_;
  CausalArguments causal_{};
  std::vector<std::shared_ptr<const Kernel>> kernels_;
  std::shared_ptr<const Kernel> generic_;
  std::optional<LateKernels> late_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const Section& section, const Options& options) {
  const auto& work = section.work;
  if (const auto* steps = std::get_if<Steps>(&work))
    return std::make_unique<StepsEngine>(*steps, section.schedule, options);
  if (const auto* tiled = std::get_if<OverlapSave>(&work)) return std::make_unique<ConvolutionEngine>(*tiled, options);
  if (const auto* causal = std::get_if<CausalSchedule>(&work)) return std::make_unique<CausalEngine>(*causal, options);
  return std::make_unique<LoopEngine>(section, options);
}

}  // namespace texfft::detail
