#pragma once

// Methods for any GPU, from its limits alone. The planner falls back on them where nothing was measured.

#include <optional>

#include <texfft/fft/planner/target.hpp>

namespace texfft::detail {

/// Whether a pass's lines are contiguous in memory, or lie side by side.
enum class Access { rows, columns };

/// A problem's size as the rules see it.
struct Rules {
  // log2 of sizes in bytes.
  static constexpr int kCacheLine = 7;
  static constexpr int kNarrowestColumns = 6;  ///< two sectors; any narrower and an extra pass is cheaper

  const Target& target;
  Index points;  ///< that a pass moves, over the whole batch

  /// log2 of the bytes of a point.
  [[nodiscard]] int point_bits() const;
  /// log2 of the most points that a block can hold.
  [[nodiscard]] int largest_tile() const;
  /// log2 of the points of each block of a cluster. Larger tiles measured slower than a trailing pass.
  [[nodiscard]] int cluster_tile() const;
  /// The most stages of one pass.
  [[nodiscard]] int longest_pass(Access access) const;
  /// Whether the data outgrows L2, so that joining passes saves a trip through memory.
  [[nodiscard]] bool streams() const;
  /// Whether tiles of 2^`tile_bits` points give most multiprocessors a block.
  [[nodiscard]] bool fills_the_chip(int tile_bits) const;
  /// Whether a trailing leg still finds a group of this size in L2.
  [[nodiscard]] bool stays_in_l2(Index group_bytes) const;

  /// A launch whose tiles hold at least 2^`tile_bits` points, if a block can.
  [[nodiscard]] LaunchMethod launch(std::vector<std::vector<int>> legs, int tile_bits, int most_thread_stages) const;
  /// A launch of passes that trail each other, or of just one.
  [[nodiscard]] LaunchMethod launch(const std::vector<int>& passes, Access access) const;

  /// A launch of one leg over 2^`bits` points: in a block if they fit, and else in a cluster.
  [[nodiscard]] LaunchMethod one_leg(const std::vector<int>& passes, int bits) const;

  /// `method`, which joins the passes of several axes, with enough threads along its rows of 2^`row_stages` points.
  /// Nothing if a block cannot have so many.
  [[nodiscard]] std::optional<LaunchMethod> suited_to_rows(LaunchMethod method, int row_stages) const;

  /// Whether 2^`bits` points are too many for a block, but not for a cluster.
  [[nodiscard]] bool fits_a_cluster(int bits) const;

  /// A cluster that holds a whole row of 2^`bits` points, or a strip of such columns, if one fits and the data streams.
  [[nodiscard]] std::optional<LaunchMethod> cluster(int bits, Access access) const;

  /// Two passes over 2^`bits` points, joined through L2 if that helps.
  [[nodiscard]] Method two_passes(int bits, Access access) const;
  /// Best first; the last always fits. Of three passes, joining the first two measured faster unless it costs scratch.
  [[nodiscard]] std::vector<Method> for_transform(int bits, Access access, bool joins_first) const;
  /// For rows whose last pass trades mirror images, if a ring of them would outgrow L2.
  [[nodiscard]] std::optional<Method> for_long_real(int bits) const;
  /// Of `width` columns of 2^`bits` points, how many should run on their own so that the others make whole strips.
  [[nodiscard]] Index columns_to_set_aside(int bits, Index width) const;

  /// The digits of an axis of a round trip. The last digit of contiguous data gets the long middle pass.
  [[nodiscard]] std::vector<int> split_for_round_trip(int bits, Access access) const;
  /// For passes over `digits` and back. With `merged`, the two middle passes are one.
  [[nodiscard]] Method for_round_trip(const std::vector<int>& digits, Access middle, bool merged = true) const;
};

/// Two transforms and a product want more registers than one transform: 80 where it has 64.
LaunchMethod with_room_for_a_round_trip(LaunchMethod method);

}  // namespace texfft::detail
