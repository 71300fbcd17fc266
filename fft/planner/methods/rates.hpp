#pragma once

namespace texfft::detail {

/// The constants of the cost model, fitted to an H100 by `texfft_survey fit`, which rewrites the numbers here. Times
/// are nanoseconds of one multiprocessor, unless they say otherwise.
struct Rates {
  // Once for a launch.
  double launch = 1270;
  double cluster_launch = 241.7;
  double trailing_launch = 6502;

  // The issue slots.
  double flop = 0.02232;
  double transfer = 0.1717;
  double lone_transfer = 1.82;
  double fetch = 0.1736;
  double turn = 0.5419;
  double warp_pass = 1.161;
  double handed_point = 0.1706;
  double divided_point = 0.2867;
  double mirrored_point = 0.7717;
  double spill = 15.12;
  double code_room = 4855;    ///< the instructions that a cache holds
  double code_miss = 0.5137;  ///< how much slower they issue without it
  // The fp64 units.
  double wide_flop = 0.3453;
  // The block scheduler.
  double ticket = 120;

  // L1, which also serves shared memory and textures.
  double wavefront = 0.3271;
  double load_request = 0.0689;
  double store_request = 0.06335;
  double texel_byte = 0.06915;
  double remote_sector = 1.553;
  double spill_wavefront = 1.61;

  // The way to L2.
  double loaded_sector = 0.04254;
  double reloaded_sector = 0.3674;
  double stored_sector = 1.01;
  double shared_sector = 0.05575;
  double loaded_line = 0.9174;
  double stored_line = 0.8042;
  double twiddle_sector = 0.3943;
  double network_sector = 0.5055;  ///< between the blocks of a cluster
  double network_stretch = 0.08973;
  double network_part = 3.852;  ///< a sector that is sent in part
  double l1_share = 0.567;      ///< of what shared memory leaves, that twiddles keep

  // DRAM, as if each multiprocessor had its own part.
  double loaded_byte = 0.03489;
  double stored_byte = 0.0546;
  double loaded_stretch = 0.5774;
  double stored_stretch = 0.02398;
  double loaded_excess = 0.01922;  ///< a byte of a cache line that the tile does not use
  double stored_excess = 0.0002523;
  double prefetched_excess = 0.0165;
  double completed_sector = 0.04056;  ///< L2 reads a sector that is written in part
  double split_sector = 0.1889;       ///< a sector that two requests write
  double l2_share = 0.4943;           ///< of L2, that data can fill before half of it misses
  double lag_share = 0.6553;          ///< and the same for the lag
  double ahead_share = 3.791;         ///< bytes of lag that weigh as much as one of prefetch
  double ring_share = 1.207;          ///< how much more the lag weighs in a ring

  // What a block waits for.
  double start = 38.55;
  double serial = 1.075;
  double barrier = 2.487;
  double barrier_warp = 0.9583;
  double run = 19.5;
  double miss = 167.3;
  double prefetched_miss = 67.24;
  double cluster_wait = 28.54;
  double cluster_block_wait = 3.571;
  double ticket_wait = 33.19;
  double ring_wait = 844.2;
  double empty_block = 1522;
  double second_load = 5718;
  double stall = 0.3919;       ///< how much longer the slowest block of a group lives
  double group_share = 1.232;  ///< groups that the lag loses

  // How much of its own use of each resource a block also waits for.
  double own_issue = 0.1147;
  double own_l1 = 1.907;
  double own_l2 = 0.03652;
  double own_dram = 0.284;
  double own_prefetched_dram = 0.01267;
  double sharpness = 2.414;       ///< the exponent of the norm over the resources on the chip
  double dram_sharpness = 6.487;  ///< and of that over those and DRAM

  // The registers that a thread needs.
  double base_registers = 5.48;
  double held_registers = 1.279;
  double prime_registers = 0.01516;
  double index_registers = 0.2572;
  double wide_registers = 3.944;
  double trailing_registers = 2.737;
  double cluster_waste = 1.379;  ///< places lost for each that no whole cluster fits
};

}  // namespace texfft::detail
