#pragma once

namespace texfft::detail {

/// The constants of the cost model, fitted to an H100 by `texfft_survey fit`, which rewrites the numbers here. Times
/// are nanoseconds of one multiprocessor, unless they say otherwise.
struct Rates {
  // Once for a launch.
  double launch = 900;
  double cluster_launch = 200;
  double trailing_launch = 2000;

  // The issue slots.
  double flop = 0.16;
  double transfer = 0.25;
  double lone_transfer = 3;
  double fetch = 0.5;
  double turn = 1.2;
  double warp_pass = 5;
  double handed_point = 0.8;
  double spill = 2.5;
  // The fp64 units.
  double wide_flop = 0.31;
  // The block scheduler.
  double ticket = 40;

  // L1, which also serves shared memory and textures.
  double wavefront = 0.6;
  double load_request = 0.7;
  double store_request = 0.7;
  double texel_byte = 0.4;
  double remote_sector = 1.2;
  double spill_wavefront = 3;

  // The way to L2.
  double loaded_sector = 0.8;
  double reloaded_sector = 0.1;
  double stored_sector = 1.1;
  double shared_sector = 1;
  double loaded_line = 0.5;
  double stored_line = 0.5;
  double twiddle_sector = 1;
  double network_sector = 1.2;  ///< between the blocks of a cluster
  double l1_share = 0.3;        ///< of what shared memory leaves, that twiddles keep

  // DRAM, as if each multiprocessor had its own part.
  double loaded_byte = 0.043;
  double stored_byte = 0.043;
  double loaded_stretch = 0.3;
  double stored_stretch = 0.5;
  double loaded_excess = 0.01;  ///< a byte of a cache line that the tile does not use
  double stored_excess = 0.015;
  double prefetched_excess = 0.003;
  double completed_sector = 1.5;  ///< L2 reads a sector that is written in part
  double l2_share = 0.6;          ///< of L2, that data can fill before half of it misses
  double lag_share = 0.45;        ///< and that the lag can

  // What a block waits for.
  double start = 450;
  double serial = 1.5;
  double barrier = 10;
  double barrier_warp = 1;
  double run = 60;
  double miss = 900;
  double prefetched_miss = 200;
  double cluster_wait = 700;
  double cluster_block_wait = 40;
  double ticket_wait = 900;
  double ring_wait = 300;
  double lag_tiles = 1;  ///< the lag that legs need beyond a group, in resident tiles
  double stall = 0.5;    ///< how much longer a block lives without it

  // How much of its own use of each resource a block also waits for.
  double own_issue = 0.7;
  double own_l1 = 0.7;
  double own_l2 = 0.7;
  double own_dram = 0.7;
  double own_prefetched_dram = 0.2;
  double sharpness = 5;  ///< the exponent of the norm over the resources

  // The registers that a thread needs.
  double base_registers = 19;
  double held_registers = 1.05;
  double prime_registers = 0.5;
  double joined_registers = 4;
  double cluster_waste = 0.8;  ///< how much of the room that no whole cluster fits is lost
};

}  // namespace texfft::detail
