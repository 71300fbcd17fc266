#include <texfft/conv/gpu_engine.hpp>

#include <ranges>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// The spectra of all filters lie end to end, in the filters' order.
Index spectrum_points(const Geometry& geometry, const Tiles& tiles) {
  Index points = tiles.tile_points();
  for (const ConvAxis& axis : geometry.batch) points *= axis.filter;
  return points;
}

ConvArguments signal_arguments(const Geometry& geometry, const Tiles& tiles) {
  ConvArguments arguments{};
  arguments.border = static_cast<Border>(geometry.boundary);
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

/// Reads each filter as the one tile of a signal.
ConvArguments filter_arguments(const Geometry& geometry, const Tiles& tiles, const void* filter) {
  const bool reversed = geometry.operation == Operation::correlate;
  ConvArguments arguments{};
  arguments.border = Border::zero;
  const double scale = 1 / static_cast<double>(tiles.tile_points());
  arguments.set_factors({reversed ? -1.0 : 1.0, scale, scale});
  Index first = 0;
  for (std::size_t i = 0; i < tiles.axes.size(); ++i) {
    const ConvAxis& axis = geometry.convolved[i];
    arguments.axes[i] = {.signal = axis.filter,
                         .signal_stride = static_cast<int>(reversed ? -axis.filter_stride : axis.filter_stride)};
    if (reversed) first += (axis.filter - 1) * axis.filter_stride;
  }
  BatchAxis* next = arguments.batch;
  for (const ConvAxis& axis : geometry.batch | std::views::reverse) {
    if (axis.filter > 1) *next++ = {.extent = FastDivisor::of(axis.filter), .signal_stride = axis.filter_stride};
  }
  arguments.array(Slot::input) =
      const_cast<std::byte*>(static_cast<const std::byte*>(filter)) + first * geometry.filter_type.bytes();
  return arguments;
}

}  // namespace

GpuConvEngine::GpuConvEngine(const Geometry& geometry, const Target& target, const Options& options)
    : geometry_(geometry),
      convolve_([&](const Target& chosen) { return (schedule_ = plan_convolution(geometry, chosen)).convolve; }, target,
                options),
      transform_filters_([&](const Target& /*chosen*/) { return schedule_.transform_filters; }, target, options),
      arguments_(signal_arguments(geometry, schedule_.tiles)) {}

void GpuConvEngine::transform_filter(const Call& call) const {
  ConvArguments arguments = filter_arguments(geometry_, schedule_.tiles, call.input);
  arguments.array(Slot::spectrum) = call.output;
  transform_filters_.run(arguments, nullptr, call.stream);
}

void GpuConvEngine::run(const Call& call, const void* spectrum) const {
  ConvArguments arguments = arguments_;
  arguments.array(Slot::input) = const_cast<void*>(call.input);
  arguments.array(Slot::spectrum) = const_cast<void*>(spectrum);
  arguments.array(Slot::output) = call.output;
  convolve_.run(arguments, call.workspace, call.stream);
}

std::size_t GpuConvEngine::spectrum_bytes() const {
  return spectrum_points(geometry_, schedule_.tiles) * ElementType{geometry_.type.precision, Domain::complex}.bytes();
}

std::string GpuConvEngine::describe() const {
  return describe_tiles(schedule_.tiles, geometry_.type.domain) + convolve_.describe();
}

std::unique_ptr<ConvEngine> make_gpu_engine(const Geometry& geometry, const Options& options) {
  Target target = target_for(geometry.type.precision, options);
  const Source source = find_source(options.twiddles);
  target.twiddle_stages = Table::stages_with_room(source, target.precision, options.device.ordinal());
  target.only_binary = !source.only_binary.empty();
  return std::make_unique<GpuConvEngine>(geometry, target, options);
}

}  // namespace texfft::detail
