#include <texfft/fft/runtime/conv_arguments.hpp>

#include <ranges>

#include <texfft/core/integers.hpp>

namespace texfft::detail {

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

ConvArguments filter_arguments(const OverlapSave& work, const void* filter) {
  const Geometry& geometry = work.geometry;
  const Tiles& tiles = work.tiles;
  const bool reversed = geometry.correlates;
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
      const_cast<std::byte*>(static_cast<const std::byte*>(filter)) + first * work.filter_type.bytes();
  return arguments;
}

CausalArguments causal_arguments(const CausalSchedule& work) {
  const auto& [problem, segments, turns, schedule] = work;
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

}  // namespace texfft::detail
