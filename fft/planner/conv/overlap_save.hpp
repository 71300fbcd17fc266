#pragma once

#include <texfft/fft/planner/conv/tiles.hpp>
#include <texfft/fft/planner/passes/schedule.hpp>

namespace texfft::detail {

/// A convolution between three dense arrays, with a reduced geometry.
struct ConvolutionArrays {
  Geometry geometry;
  ElementType signal_type;
  ElementType filter_type;
  ElementType output_type;
  std::optional<UserCode> on_load;
  std::optional<UserCode> on_store;
};

struct OverlapSave : ConvolutionArrays {
  // What a GPU does for it.
  Tiles tiles;
  /// From the signal in `Slot::input` to the output, reading `Slot::spectrum`.
  Schedule convolve;
  /// From the filters in `Slot::input`, each a single tile, to `Slot::spectrum`.
  Schedule transform_filters;
};

/// Chooses the tiles and the schedules.
void plan_overlap_save(OverlapSave& work, const Target& target);

}  // namespace texfft::detail
