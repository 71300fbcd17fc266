#pragma once

namespace texfft::detail {

/// The constants of the cost model, fitted to an H100 by `texfft_survey fit`, which rewrites the numbers here. Times
/// are nanoseconds of one multiprocessor, unless they say otherwise.
struct Rates {
  // Once for a launch.
  double launch = 1247;
  double cluster_launch = 232.2;
  double trailing_launch = 6357;

  // The issue slots.
  double flop = 0.02611;
  double transfer = 0.191;
  double lone_transfer = 2.898;
  double fetch = 0.2039;
  double turn = 0.6149;
  double warp_pass = 1.516;
  double handed_point = 0.227;
  double divided_point = 0.3278;
  double mirrored_point = 0.8636;
  double spill = 15.09;
  double code_room = 3415;    ///< the instructions that a cache holds
  double code_miss = 0.5626;  ///< how much slower they issue without it
  // The fp64 units.
  double wide_flop = 0.359;
  // The block scheduler.
  double ticket = 120.6;

  // L1, which also serves shared memory and textures.
  double wavefront = 0.3104;
  double load_request = 0.0679;
  double store_request = 0.07447;
  double texel_byte = 0.1059;
  double remote_sector = 1.595;
  double spill_wavefront = 2.548;

  // The way to L2.
  double loaded_sector = 0.05649;
  double reloaded_sector = 0.3091;
  double stored_sector = 1.101;
  double shared_sector = 0.06854;
  double loaded_line = 0.8711;
  double stored_line = 0.7197;
  double twiddle_sector = 0.3619;
  double network_sector = 0.4712;  ///< between the blocks of a cluster
  double network_stretch = 0.1071;
  double network_part = 3.732;  ///< a sector that is sent in part
  double l1_share = 0.5348;     ///< of what shared memory leaves, that twiddles keep

  // DRAM, as if each multiprocessor had its own part.
  double loaded_byte = 0.04797;
  double stored_byte = 0.04194;
  double loaded_stretch = 0.4922;
  double stored_stretch = 0.03206;
  double loaded_excess = 0.02391;  ///< a byte of a cache line that the tile does not use
  double stored_excess = 0.0003517;
  double prefetched_excess = 0.01799;
  double completed_sector = 0.05394;  ///< L2 reads a sector that is written in part
  double split_sector = 0.3673;       ///< a sector that two requests write
  double l2_share = 0.5108;           ///< of L2, that data can fill before half of it misses
  double lag_share = 1.583;           ///< and the same for the lag
  double ahead_share = 14.25;         ///< bytes of lag that weigh as much as one of prefetch

  // What a block waits for.
  double start = 43.28;
  double serial = 0.9954;
  double barrier = 3.231;
  double barrier_warp = 1.014;
  double run = 22.31;
  double miss = 303.7;
  double prefetched_miss = 79.08;
  double cluster_wait = 34.31;
  double cluster_block_wait = 3.838;
  double ticket_wait = 47.81;
  double ring_wait = 666.9;
  double empty_block = 1556;
  double second_load = 6577;
  double stall = 0.3431;       ///< how much longer the slowest block of a group lives
  double group_share = 1.135;  ///< groups that the lag loses

  // How much of its own use of each resource a block also waits for.
  double own_issue = 0.1499;
  double own_l1 = 1.824;
  double own_l2 = 0.03325;
  double own_dram = 0.2735;
  double own_prefetched_dram = 0.01707;
  double sharpness = 2.388;       ///< the exponent of the norm over the resources on the chip
  double dram_sharpness = 7.424;  ///< and of that over those and DRAM

  // The registers that a thread needs.
  double base_registers = 4.653;
  double held_registers = 1.29;
  double prime_registers = 0.01734;
  double index_registers = 0.2241;
  double wide_registers = 4.535;
  double cluster_waste = 1.364;  ///< places lost for each that no whole cluster fits
};

}  // namespace texfft::detail
