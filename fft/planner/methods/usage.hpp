#pragma once

// What a launch asks of a GPU, counted from its schedule. cost.hpp turns the counts into time.

#include <texfft/fft/planner/methods/traffic.hpp>

namespace texfft::detail {

/// Of one block of a leg. Instructions count once for each warp.
struct LegUsage {
  double blocks = 0;  ///< in the whole launch
  int warps = 0;
  double passes = 0;
  double runs = 0;
  double barriers = 0;

  double flops = 0;
  double fetches = 0;
  double twiddle_bytes = 0;    ///< that the fetches read, each counted once
  double turns = 0;            ///< of butterflies
  double transfers = 0;        ///< loads and stores, of global or shared memory
  double lone_transfers = 0;   ///< those for which a thread works out a whole address
  double handed_points = 0;    ///< from pass to pass
  double divided_points = 0;   ///< of those, how many need a division to find their place
  double mirrored_points = 0;  ///< of those, how many go to mirrored lines
  double odd_points = 0;       ///< of odd real transforms, that may be mirrored as they are loaded or stored
  double products = 0;         ///< with an entry of a table
  double permuted_points = 0;  ///< whose place in shared memory is a power of a generator
  double permuted_wavefronts = 0;
  double wavefronts = 0;      ///< through the banks of shared memory
  double remote_sectors = 0;  ///< stored to the cluster's blocks
  double remote_stretches = 0;
  double remote_parts = 0;  ///< sectors that a stretch fills only in part
  double serial = 0;        ///< the instructions of the busiest thread

  double held_registers = 0;     ///< of the points that a thread holds
  double radix_registers = 0;    ///< of the points of its largest butterfly
  double twiddle_registers = 0;  ///< of all that one butterfly fetches
  double rader_registers = 0;    ///< of what Rader's algorithm keeps beside the points
  double moved_registers = 0;    ///< one for each point that it moves for other threads
  double prime_registers = 0;    ///< of the points of its largest prime's butterfly
  double mirror_registers = 0;   ///< of the mirror images and the twiddles that it loads with them
  double index_registers = 0;    ///< one for each point whose place is no constant distance from the first's

  Traffic load;
  Traffic store;
};

struct Usage {
  std::vector<LegUsage> legs;
  double tickets = 0;  ///< blocks that are launched, with the empty ones
  int threads = 0;
  int residents = 0;  ///< that the kernel is compiled for
  int cluster_blocks = 1;
  int point_bytes = 0;
  double shared_bytes = 0;
  double ahead_bytes = 0;
  double lag_tiles = 0;
  double group_tiles = 0;
  bool ring = false;
};

Usage usage_of(const Launch& launch);

}  // namespace texfft::detail
