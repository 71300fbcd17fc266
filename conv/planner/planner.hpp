#pragma once

#include <texfft/conv/planner/tiles.hpp>
#include <texfft/fft/schedule.hpp>

namespace texfft::detail {

struct ConvSchedule {
  Tiles tiles;
  /// From the signal in `Slot::input` to the output, reading `Slot::spectrum`.
  Schedule convolve;
  /// From the filters in `Slot::input`, each a single tile, to `Slot::spectrum`.
  Schedule transform_filters;
};

/// A pure function, which needs no GPU.
ConvSchedule plan_convolution(const Geometry& geometry, const Target& target);

}  // namespace texfft::detail
