#pragma once

// What the planner hands to a `Program`: all that a GPU must do for a problem, as plain data.

#include <map>
#include <string>

#include <texfft/core/kernel.hpp>
#include <texfft/fft/device/tile_shape.cuh>
#include <texfft/fft/planner/passes/chain.hpp>
#include <texfft/fft/planner/passes/method.hpp>

namespace texfft::detail {

/// Of each part of a workspace.
inline constexpr Index kRegionAlignment = 256;

/// Sets of `count` lines take `places` places in the tiles: see fft/device/line_order.cuh.
struct LineOrder {
  Index count = 1;
  Index places = 1;
  Index band = 0;   ///< above 0 where mirror images share a tile
  Index width = 1;  ///< each of those lines and places stands for so many that lie side by side
};

/// A pass as blocks run it. Its load and store are left out where it meets the next pass of its leg.
struct TiledPass : Pass {
  TileShape tile;
  TileShape inner;  ///< of the transforms within Rader's algorithm, if the tile has such a run
  /// Number its lines within a unit, fastest first. Those that vary within a block or a cluster lead.
  Digits line_digits;
  LineOrder order;
  Index unit_places = 1;

  [[nodiscard]] Index tile_points() const { return tile.lines * length(); }
  /// Whether it has a second transform, which needs `TileShape::back`. A spectral operator restarts the tile instead.
  [[nodiscard]] bool turns_back() const;
  /// Whether its store of a half spectrum goes through shared memory, as no thread holds a whole transform.
  [[nodiscard]] bool trades_mirror_images() const {
    return store && store->format == Format::half_spectrum &&
           (tile.line_threads > 1 || store->length != length() || store->chirp_most > 0);
  }
};

/// Passes that one block, or one cluster, runs on the same points without going back to memory.
struct Leg {
  std::vector<TiledPass> passes;
  int own_digits = 1;  ///< how many digits vary within the block or the cluster, the pass's own included
  int cluster_blocks = 1;
  Index array_bytes = 0;  ///< where its passes meet in an array, which follows the exchange

  /// Between the points of a line of that pass, as it receives them in shared memory. Within a block, sender and
  /// receiver both lie across their lines, and an odd pitch keeps them off each other's banks.
  [[nodiscard]] int handover_pitch(const TiledPass& receiver) const {
    return cluster_blocks > 1 ? receiver.tile.lines : receiver.tile.lines | 1;
  }
};

/// How the legs of a trailing launch keep in step: see fft/device/pace.cuh.
struct Pace {
  Index group_units = 0;
  Index group_tiles = 0;
  int lag_tiles = 0;
  int ring_groups = 0;  ///< 0 when no scratch is used twice
  Index counters = 0;
};

/// One kernel launch. Its unit of work is the least set of points that its passes can finish among themselves.
struct Launch {
  LaunchMethod method;
  std::vector<Leg> legs;
  Digits unit_digits;  ///< count the units, fastest first
  Index units = 0;
  Grid grid;  ///< without the twiddle source's own shared memory
  Pace pace;
  Index ahead_tiles = 0;    ///< how far its first pass prefetches
  bool wide_lines = false;  ///< the numbers of its lines need 64 bits
  bool fits_l2 = false;     ///< with room to spare, so that latency and not bandwidth sets its time
  Index chirp_length = 0;
  std::vector<TableUse> tables;
  // Where its leg runs in turns: see fft/device/serial.cuh.
  Index sums_start = 0;
  Index line_sum_bytes = 0;

  [[nodiscard]] bool trails() const { return legs.size() > 1; }
  [[nodiscard]] bool any_pass(const auto& holds) const {
    return std::ranges::any_of(legs, [&](const Leg& leg) { return std::ranges::any_of(leg.passes, holds); });
  }
  /// Of the points of its first pass.
  [[nodiscard]] Index bytes() const;
};

struct Schedule {
  Precision precision = Precision::f32;
  std::vector<Launch> launches;
  int table_stages = 1;  ///< the twiddle source must serve the stages below this
  /// The bytes of each region of the workspace.
  std::map<Slot, Index> regions;

  // What the kernels are compiled with, for policies from outside fft/.
  std::string arguments_type = "Arguments";
  std::string transform_policy = "Transform";
  std::vector<std::string> includes = {"texfft/fft/device/kernels.cuh"};
  std::vector<Header> extra_headers;

  /// Makes a region at least so large.
  void reserve(Slot slot, Index bytes);
  /// Where a region starts in the workspace. That of `Slot::count` is the workspace's size.
  [[nodiscard]] Index region_start(Slot slot) const;

  /// Runs `later` after this, in the same workspace.
  void append(const Schedule& later);

  /// A line for each launch.
  [[nodiscard]] std::string describe() const;
};

}  // namespace texfft::detail
