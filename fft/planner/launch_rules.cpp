// The rules for the shape of one launch.

#include <texfft/fft/planner/rules.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

// log2 of sizes in bytes.
constexpr int kRowTile = 14;
constexpr int kColumnTile = 15;
constexpr int kLargestTile = 17;  // half the register file

/// The stages of a strip's second pass. So few need no exchange of their own, and measured 10% faster than an even
/// split.
constexpr int kLastOfAStrip = 4;

/// What a thread of a cluster holds, in either precision.
constexpr int kClusterPoints = 16;

constexpr Index kSectorBytes = 32;
constexpr int kRegisters = 65536;

/// The lag and the prefetch distance that measured best: 8 MiB of an H100's 50.
int sixth_of_l2_kib(const Target& target) {
  return static_cast<int>(std::max<Index>(target.limits.l2_bytes / 6 >> 20, 1) << 10);
}

/// A thread needs twice the registers that hold its points.
LaunchMethod with_residents(LaunchMethod method, const Target& target) {
  const Index registers = std::max<Index>(method.points * target.point_bytes() / 2, 64);
  method.residents = static_cast<int>(std::clamp<Index>(kRegisters / registers / method.threads, 1, 8));
  return method;
}

}  // namespace

LaunchMethod with_room_for_a_round_trip(LaunchMethod method) {
  if (method.threads * method.residents == kRegisters / 64 && method.residents >= 4)
    method.residents = method.residents * 3 / 4;
  return method;
}

int Rules::point_bits() const { return ceil_log2(target.point_bytes()); }

int Rules::largest_tile() const {
  int bytes = kLargestTile;
  while (power_of_two(bytes) * 5 / 4 > target.limits.shared_bytes_per_block) --bytes;  // with its pads
  return bytes - point_bits();
}

int Rules::cluster_tile() const { return std::min(kColumnTile - point_bits(), largest_tile()); }

int Rules::longest_pass(Access access) const {
  return largest_tile() - (access == Access::rows ? 0 : kNarrowestColumns - point_bits());
}

bool Rules::streams() const { return points > target.limits.l2_bytes / 3 / target.point_bytes(); }

bool Rules::fills_the_chip(int tile_bits) const {
  return (points >> tile_bits) * 4 >= Index{3} * target.limits.multiprocessors;
}

bool Rules::stays_in_l2(Index group_bytes) const { return group_bytes <= target.limits.l2_bytes / 3; }

LaunchMethod Rules::launch(std::vector<std::vector<int>> legs, int tile_bits, int most_thread_stages) const {
  LaunchMethod method = {.legs = std::move(legs)};
  const int tile = std::min(tile_bits, largest_tile());
  // 128 bytes of points a thread, and twice that in tiles so large that few are resident.
  int thread_stages = (tile + point_bits() > kColumnTile ? 8 : 7) - point_bits();
  // A small problem finishes sooner on more threads.
  if (!fills_the_chip(tile)) thread_stages = std::min(thread_stages, std::max(tile - 8, 3));
  thread_stages = std::min(thread_stages, most_thread_stages);
  thread_stages = std::max({thread_stages, tile - 10, 1});
  method.points = 1 << thread_stages;
  method.threads = 1 << std::max(tile - thread_stages, 5);
  method.lag_kib = sixth_of_l2_kib(target);
  // A block that has its multiprocessor to itself leaves memory idle while it computes, and must look furthest ahead.
  if (streams() && method.legs.size() == 1)
    method.ahead_kib = method.lag_kib / (tile + point_bits() == kLargestTile ? 1 : 2);
  return with_residents(method, target);
}

LaunchMethod Rules::launch(const std::vector<int>& passes, Access access) const {
  const int longest = std::ranges::max(passes);
  const int in_bytes = point_bits();
  const int least = access == Access::rows ? longest : longest + 2;
  int tile = access == Access::rows ? std::max(longest, std::clamp(longest + 4, 9, kRowTile - in_bytes))
                                    : std::min(std::max(longest + kCacheLine, kColumnTile) - in_bytes, longest + 8);
  while (tile > std::max(least, 8) && !fills_the_chip(tile)) --tile;

  std::vector<std::vector<int>> legs;
  legs.reserve(passes.size());
  for (const int stages : passes) legs.push_back({stages});
  // A short row needs enough threads to fill a sector or two with each access.
  const int in_a_row = longest <= 3 ? 1 : longest <= 6 ? 2 : longest - 4;
  return launch(legs, tile, access == Access::rows ? in_a_row : longest);
}

LaunchMethod Rules::one_leg(const std::vector<int>& passes, int bits) const {
  if (passes.size() == 1) return launch(passes, Access::rows);
  const int tile = bits <= largest_tile() ? std::max(bits, kRowTile - point_bits()) : cluster_tile();
  LaunchMethod method = launch({passes}, tile, tile);
  // Every pass holds the whole tile, so the shortest sets a thread's share.
  const int most = (tile + point_bits() > kColumnTile ? 256 : 128) >> point_bits();
  method.points = std::clamp(1 << std::ranges::min(passes), 2, bits > tile ? kClusterPoints : most);
  method.threads = std::min((1 << tile) / method.points, 1024);
  return with_residents(method, target);
}

// With one or two threads along a row, joined axes measured up to 2.5 times as slow as with four or eight.
std::optional<LaunchMethod> Rules::suited_to_rows(LaunchMethod method, int row_stages) const {
  const Index row_bytes = target.point_bytes() << row_stages;
  const auto run_bytes = [&] { return std::max(row_bytes / method.points, target.point_bytes()); };
  const int fewest_points = row_stages > 3 ? 4 : 2;
  const int given = method.points;
  for (; run_bytes() < 2 * kSectorBytes && method.points > fewest_points && method.threads < 1024; method.points /= 2) {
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

bool Rules::fits_a_cluster(int bits) const {
  return bits > largest_tile() && power_of_two(bits - cluster_tile()) <= target.limits.cluster_blocks;
}

std::optional<LaunchMethod> Rules::cluster(int bits, Access access) const {
  if (!streams()) return {};
  // The blocks' stores to each other are only as wide as a line of the first pass has threads, so it is the longer.
  if (access == Access::rows) {
    if (!fits_a_cluster(bits)) return {};
    return one_leg({(bits + 1) / 2, bits / 2}, bits);
  }
  for (const int strip : {kCacheLine, kNarrowestColumns}) {
    const int with_strip = bits + strip - point_bits();
    if (!fits_a_cluster(with_strip)) continue;
    LaunchMethod method = one_leg({bits - kLastOfAStrip, kLastOfAStrip}, with_strip);
    method.strip_bytes = 1 << strip;
    return method;
  }
  return {};
}

}  // namespace texfft::detail
