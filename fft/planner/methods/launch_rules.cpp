// The rules for the shape of one launch.

#include <texfft/fft/planner/methods/rules.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

constexpr Index kRowTileBytes = 16 << 10;
constexpr Index kColumnTileBytes = 32 << 10;
constexpr Index kLargestTileBytes = 128 << 10;  // half the register file

/// The length of a strip's second pass. It needs no exchange of its own, and measured 10% faster than an even split.
constexpr Index kLastOfAStrip = 16;

/// What a thread of a cluster holds, in either precision.
constexpr Index kClusterPoints = 16;

/// A thread needs twice the registers that hold its points.
LaunchMethod with_residents(LaunchMethod method, const Target& target) {
  const Index registers = std::max<Index>(method.points * target.point_bytes() / 2, 64);
  method.residents = static_cast<int>(std::clamp<Index>(kRegisters / registers / method.threads, 1, 8));
  return method;
}

/// A thread holds 128 bytes of points, and twice that in tiles so large that few are resident.
Index points_of_a_thread(Index tile, const Rules& rules) {
  return rules.points_in(tile > rules.points_in(kColumnTileBytes) ? 256 : 128);
}

/// Where the chip has room to spare, more threads finish sooner.
Index points_of_a_hurried_thread(Index tile) { return std::max<Index>(tile / 256, 8); }

}  // namespace

LaunchMethod with_room_for_a_round_trip(LaunchMethod method) {
  if (method.threads * method.residents == kRegisters / 64 && method.residents >= 4)
    method.residents = method.residents * 3 / 4;
  return method;
}

Index Rules::largest_tile() const {
  Index bytes = kLargestTileBytes;
  while (bytes * 5 / 4 > target.limits.shared_bytes_per_block) bytes /= 2;  // with its pads
  return points_in(bytes);
}

Index Rules::cluster_tile() const { return std::min(points_in(kColumnTileBytes), largest_tile()); }

Index Rules::longest_pass(Access access) const {
  return largest_tile() / (access == Access::rows ? 1 : points_in(kNarrowestColumnBytes));
}

bool Rules::streams() const { return points > points_in(target.limits.l2_bytes / 3); }

bool Rules::fills_the_chip(Index tile) const { return points / tile * 4 >= Index{3} * target.limits.multiprocessors; }

bool Rules::has_few_rows(Index length) const { return points / length * 4 < target.limits.multiprocessors; }

bool Rules::stays_in_l2(Index group_bytes) const { return group_bytes <= target.limits.l2_bytes / 3; }

int Rules::sixth_of_l2_kib() const {
  return static_cast<int>(std::max<Index>(target.limits.l2_bytes / 6 >> 20, 1) << 10);
}

LaunchMethod Rules::launch(std::vector<LegMethod> legs, Index tile, Index most_held) const {
  tile = std::min(tile, largest_tile());
  Index held = std::min(points_of_a_thread(tile, *this), most_held);
  if (!fills_the_chip(tile)) held = std::min(held, points_of_a_hurried_thread(tile));
  held = std::max<Index>({held, tile / 1024, 2});
  LaunchMethod method = {.legs = std::move(legs),
                         .points = static_cast<int>(held),
                         .threads = static_cast<int>(std::max<Index>(tile / held, 32)),
                         .lag_kib = sixth_of_l2_kib()};
  // A block that has its multiprocessor to itself leaves memory idle while it computes, and must look furthest ahead.
  if (streams() && method.legs.size() == 1)
    method.ahead_kib = method.lag_kib / (tile == points_in(kLargestTileBytes) ? 1 : 2);
  return with_residents(method, target);
}

LaunchMethod Rules::launch(const Shape& passes, Access access) const {
  const Index longest = std::ranges::max(passes);
  if (access == Access::columns) {
    Index tile = std::min(points_in(std::max(longest * kCacheLineBytes, kColumnTileBytes)), 256 * longest);
    while (tile > std::max<Index>(4 * longest, 256) && !fills_the_chip(tile)) tile /= 2;
    return launch(in_own_legs(passes), tile, longest);
  }
  const Index tile = std::max(longest, std::clamp<Index>(16 * longest, 512, points_in(kRowTileBytes)));
  // A short row needs enough threads to fill a sector or two with each access.
  const Index held = longest <= 8 ? 2 : std::max<Index>(longest / 16, 4);
  if (fills_the_chip(tile)) return launch(in_own_legs(passes), tile, held);
  // All smaller batches share one kernel, since a count of frames or segments changes from call to call.
  const Index least = std::max<Index>(longest, 256);
  return launch(in_own_legs(passes), least, std::min(held, points_of_a_hurried_thread(least)));
}

LaunchMethod Rules::one_leg(const Shape& passes, Index unit) const {
  if (passes.size() == 1) return launch(passes, Access::rows);
  const Index tile = unit <= largest_tile() ? std::max(unit, points_in(kRowTileBytes)) : cluster_tile();
  LaunchMethod method = launch(in_one_leg(passes), tile, tile);
  // Every pass holds the whole tile, so the shortest sets a thread's share.
  const Index most = unit > tile ? kClusterPoints : points_of_a_thread(tile, *this);
  method.points = static_cast<int>(std::clamp<Index>(std::ranges::min(passes), 2, most));
  method.threads = static_cast<int>(std::min<Index>(tile / method.points, 1024));
  return with_residents(method, target);
}

// With one or two threads along a row, joined axes measured up to 2.5 times as slow as with four or eight.
std::optional<LaunchMethod> Rules::suited_to_rows(LaunchMethod method, Index row_length) const {
  const auto run_bytes = [&] { return std::max<Index>(row_length / method.points, 1) * target.point_bytes(); };
  const int fewest_points = row_length > 8 ? 4 : 2;
  const int given = method.points;
  while (run_bytes() < 2 * kSectorBytes && method.points > fewest_points && method.threads < 1024) {
    method.points /= 2;
    method.threads *= 2;
  }
  const bool wide_enough = run_bytes() >= (method.legs.size() > 1 ? 2 : 1) * kSectorBytes;
  if (!wide_enough && method.points > fewest_points) return {};
  if (method.points == given) return method;
  if (method.points * target.point_bytes() > kSectorBytes || method.legs.size() == 1)
    return with_residents(method, target);
  // So few points need so few registers that a multiprocessor can be filled, which hides the legs' waits.
  method.threads = std::min(method.threads, 512);
  method.residents = std::min(2 * with_residents(method, target).residents, 8);
  return method;
}

bool Rules::fits_a_cluster(Index unit) const {
  return unit > largest_tile() && unit / cluster_tile() <= target.limits.cluster_blocks;
}

std::optional<LaunchMethod> Rules::cluster(Index length, Access access) const {
  if (!streams()) return {};
  // The blocks' stores to each other are only as wide as a line of the first pass has threads, so it is the longer.
  if (access == Access::rows) {
    if (!fits_a_cluster(length)) return {};
    const Shape factors = even_factors(length, 2);
    return one_leg({factors[1], factors[0]}, length);
  }
  for (const Index strip_bytes : {kCacheLineBytes, kNarrowestColumnBytes}) {
    const Index unit = length * points_in(strip_bytes);
    if (!fits_a_cluster(unit)) continue;
    LaunchMethod method = one_leg({length / kLastOfAStrip, kLastOfAStrip}, unit);
    method.strip_bytes = static_cast<int>(strip_bytes);
    return method;
  }
  return {};
}

}  // namespace texfft::detail
