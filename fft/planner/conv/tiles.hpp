#pragma once

#include <texfft/fft/graph/geometry.hpp>
#include <texfft/fft/planner/passes/target.hpp>

namespace texfft::detail {

/// How many stages beyond those of its last axis a real tile reads from the twiddle table.
inline constexpr int kTwistStages = 2;
inline constexpr Index kMostTiles = 0x7fffffff;

/// Overlap-save along one axis: see TiledAxis in fft/device/conv/arguments.cuh.
struct AxisTiles {
  Index length = 0;  ///< in complex points; along the last axis of a real signal it holds twice as many samples
  Index lead = 0;
  Index step = 0;
  Index count = 0;
};

/// How a convolution is cut into segments or tiles.
struct Tiles {
  std::vector<AxisTiles> axes;
  Index count = 1;       ///< over the whole batch of signals
  Index filters = 1;     ///< that each tile meets
  int table_stages = 0;  ///< that the twiddle source must serve

  [[nodiscard]] Shape lengths() const;
  [[nodiscard]] Index tile_points() const;
  /// Whether all lengths are powers of two.
  [[nodiscard]] bool is_binary() const;
  /// That the inverse transforms move.
  [[nodiscard]] Index points() const { return count * filters * tile_points(); }
};

/// Whether a batch axis runs over filters for one signal.
inline bool is_bank(const ConvAxis& axis) { return axis.signal == 1; }

/// Where a tile's passes meet. With `planes`, those of a volume's last two axes meet in a block, and the others in
/// memory.
enum class Meeting { block, cluster, planes, memory };

Meeting meeting_of(const Tiles& tiles, const Target& target);

/// The digits of all axes, slowest first, for passes that meet in memory.
Shape split_of(const Tiles& tiles, const Target& target);

/// 2.3 GiB on an H100.
Index most_workspace_points(const Target& target);

/// Whether the workspace may hold every tile, as it must between launches.
bool may_run_apart(const Tiles& tiles, const Target& target);

/// Whether the cost model of fft/planner/ shapes the launches, and not a rule. Only then may the lengths be other than
/// powers of two. It does so for such segments and large tiles, and for the largest tiles of any lengths, if they may
/// run apart.
bool is_modelled(const Tiles& tiles, const Target& target);

/// In a tuning file: "conv 6x5".
std::string signature_of(const Tiles& tiles);

/// One line.
std::string describe_tiles(const Tiles& tiles, Domain domain);

}  // namespace texfft::detail
