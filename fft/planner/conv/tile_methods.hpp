#pragma once

// How the round trip of a tile is cut into passes, legs and launches, where no tuning entry says.

#include <texfft/fft/planner/conv/tiles.hpp>

namespace texfft::detail {

/// For tiles whose lengths are powers of two.
Method method_by_rule(const Tiles& tiles, const Target& target);

/// Where `is_modelled`: the layouts among which the cost model chooses. See fft/planner/methods/layouts.hpp.
std::vector<Method> layouts_of(const Tiles& tiles, const Target& target);

}  // namespace texfft::detail
