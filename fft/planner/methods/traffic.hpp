#pragma once

#include <texfft/fft/planner/passes/schedule.hpp>

namespace texfft::detail {

/// What one tile's load or store asks of the memory system, on average.
struct Traffic {
  double bytes = 0;
  double stretches = 0;       ///< of contiguous bytes
  double cache_lines = 0;     ///< that the tile touches
  double sectors = 0;         ///< that the tile touches
  double shared_sectors = 0;  ///< of those, how many it shares with another tile
  double requests = 0;        ///< one for each cache line that each instruction of a warp touches
  double asked_sectors = 0;   ///< and one for each such sector
};

Traffic load_traffic(const Launch& launch, const TiledPass& pass, const Transfer& load);
Traffic store_traffic(const Launch& launch, const TiledPass& pass, const Transfer& store);

}  // namespace texfft::detail
