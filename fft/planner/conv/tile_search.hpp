#pragma once

#include <texfft/fft/planner/conv/tiles.hpp>

namespace texfft::detail {

/// The tuning entries for the filter's shape, as "tile 15x15". Their passes stand for the tile's lengths.
std::vector<Method> tuned_tiles(const Geometry& geometry, const Target& target);

/// The cheapest tiles, by costs measured for each kind, unless they are tuned.
Tiles choose_tiles(const Geometry& geometry, const Target& target);

}  // namespace texfft::detail
