#pragma once

namespace texfft::detail {

/// The constants of the cost model, fitted to an H100 by `texfft_survey fit`, which rewrites the numbers here. Times
/// are nanoseconds of one multiprocessor, unless they say otherwise.
struct Rates {
  // Once for a launch.
  double launch = 1372;
  double cluster_launch = 189.6;
  double trailing_launch = 5957;

  // The issue slots.
  double flop = 0.06747;
  double transfer = 0.175;
  double lone_transfer = 2.317;
  double fetch = 0.2902;
  double turn = 0.7046;
  double warp_pass = 3.052;
  double handed_point = 0.6647;
  double mirrored_point = 1.915;
  double spill = 2.258;
  double code_room = 4067;    ///< the instructions that a cache holds
  double code_miss = 0.4993;  ///< how much slower they issue without it
  // The fp64 units.
  double wide_flop = 0.2405;
  // The block scheduler.
  double ticket = 59.51;

  // L1, which also serves shared memory and textures.
  double wavefront = 0.3538;
  double load_request = 0.07254;
  double store_request = 0.2201;
  double texel_byte = 0.1106;
  double remote_sector = 1.898;
  double spill_wavefront = 3.987;

  // The way to L2.
  double loaded_sector = 0.382;
  double reloaded_sector = 0.1387;
  double stored_sector = 1.13;
  double shared_sector = 0.3891;
  double loaded_line = 0.3077;
  double stored_line = 0.4923;
  double twiddle_sector = 0.3365;
  double network_sector = 0.5947;  ///< between the blocks of a cluster
  double network_stretch = 0.2823;
  double l1_share = 0.4958;  ///< of what shared memory leaves, that twiddles keep

  // DRAM, as if each multiprocessor had its own part.
  double loaded_byte = 0.04826;
  double stored_byte = 0.03783;
  double loaded_stretch = 1.149;
  double stored_stretch = 0.1521;
  double loaded_excess = 0.01691;  ///< a byte of a cache line that the tile does not use
  double stored_excess = 0.001487;
  double prefetched_excess = 0.009309;
  double completed_sector = 0.2065;  ///< L2 reads a sector that is written in part
  double l2_share = 0.5087;          ///< of L2, that data can fill before half of it misses
  double lag_share = 0.5449;         ///< and that the lag can
  double ahead_share = 1.327;        ///< how much of what is prefetched competes with the lag

  // What a block waits for.
  double start = 67.19;
  double serial = 1.598;
  double barrier = 8.935;
  double barrier_warp = 0.8763;
  double run = 35.87;
  double miss = 719.9;
  double prefetched_miss = 129.2;
  double cluster_wait = 67.33;
  double cluster_block_wait = 4.724;
  double ticket_wait = 146.9;
  double ring_wait = 176.4;
  double empty_block = 1305;
  double second_load = 9279;
  double stall = 0.3895;        ///< how much longer the slowest block of a group lives
  double group_share = 0.9674;  ///< of a group, that the lag loses

  // How much of its own use of each resource a block also waits for.
  double own_issue = 0.1287;
  double own_l1 = 1.566;
  double own_l2 = 0.03323;
  double own_dram = 0.1422;
  double own_prefetched_dram = 0.07243;
  double sharpness = 2.235;      ///< the exponent of the norm over the resources on the chip
  double dram_sharpness = 5.03;  ///< and of that over those and DRAM

  // The registers that a thread needs.
  double base_registers = 9.555;
  double held_registers = 1.287;
  double prime_registers = 0.01927;
  double index_registers = 0.07352;
  double wide_registers = 6.481;
  double cluster_waste = 0.8008;  ///< how much of the room that no whole cluster fits is lost
};

}  // namespace texfft::detail
