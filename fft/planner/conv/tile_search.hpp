#pragma once

#include <texfft/fft/planner/conv/tiles.hpp>

namespace texfft::detail {

/// The cheapest tiles, by costs measured for each kind. A tuning entry "tile 15x15" for the filter's shape overrides
/// it, its passes standing for the tile's lengths.
Tiles choose_tiles(const Geometry& geometry, const Target& target);

}  // namespace texfft::detail
