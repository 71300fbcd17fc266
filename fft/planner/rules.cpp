#include <texfft/fft/planner/rules.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

// log2 of sizes in bytes.
constexpr int kCacheLine = 7;
constexpr int kNarrowestColumns = 6;  // two sectors; any narrower and an extra pass is cheaper
constexpr int kRowTile = 14;
constexpr int kColumnTile = 15;
constexpr int kLargestTile = 17;  // half the register file

/// The stages of a strip's second pass. So few need no exchange of their own, and measured 10% faster than an even
/// split.
constexpr int kLastOfAStrip = 4;

/// What a thread of a cluster holds, in either precision.
constexpr int kClusterPoints = 16;

constexpr int kRegisters = 65536;

int point_bits(const Target& target) { return ceil_log2(target.point_bytes()); }

/// The lag and the prefetch distance that measured best: 8 MiB of an H100's 50.
int sixth_of_l2_kib(const Target& target) {
  return static_cast<int>(std::max<Index>(target.limits.l2_bytes / 6 >> 20, 1) << 10);
}

/// `bits` in `count` near-equal parts, the smaller first.
std::vector<int> even_parts(int bits, int count) {
  std::vector<int> parts;
  parts.reserve(count);
  for (int i = 0; i < count; ++i) parts.push_back((bits + i) / count);
  return parts;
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

int Rules::largest_tile() const {
  int bytes = kLargestTile;
  while (power_of_two(bytes) * 5 / 4 > target.limits.shared_bytes_per_block) --bytes;  // with its pads
  return bytes - point_bits(target);
}

int Rules::cluster_tile() const { return kColumnTile - point_bits(target); }

int Rules::longest_pass(Access access) const {
  return largest_tile() - (access == Access::rows ? 0 : kNarrowestColumns - point_bits(target));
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
  int thread_stages = (tile + point_bits(target) > kColumnTile ? 8 : 7) - point_bits(target);
  // A small problem finishes sooner on more threads.
  if (!fills_the_chip(tile)) thread_stages = std::min(thread_stages, std::max(tile - 8, 3));
  thread_stages = std::min(thread_stages, most_thread_stages);
  thread_stages = std::max({thread_stages, tile - 10, 1});
  method.points = 1 << thread_stages;
  method.threads = 1 << std::max(tile - thread_stages, 5);
  method.lag_kib = sixth_of_l2_kib(target);
  // A block that has its multiprocessor to itself leaves memory idle while it computes.
  if (streams() && method.legs.size() == 1 && tile + point_bits(target) == kLargestTile)
    method.ahead_kib = method.lag_kib;
  return with_residents(method, target);
}

LaunchMethod Rules::launch(const std::vector<int>& passes, Access access) const {
  const int longest = std::ranges::max(passes);
  const int in_bytes = point_bits(target);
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
  const int tile = bits <= largest_tile() ? std::max(bits, kRowTile - point_bits(target)) : cluster_tile();
  LaunchMethod method = launch({passes}, tile, tile);
  // Every pass holds the whole tile, so the shortest sets a thread's share.
  const int most = (tile + point_bits(target) > kColumnTile ? 256 : 128) >> point_bits(target);
  method.points = std::clamp(1 << std::ranges::min(passes), 2, bits > tile ? kClusterPoints : most);
  method.threads = std::min((1 << tile) / method.points, 1024);
  if (bits > tile && streams()) method.ahead_kib = sixth_of_l2_kib(target) / 2;
  return with_residents(method, target);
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
    const int with_strip = bits + strip - point_bits(target);
    if (!fits_a_cluster(with_strip)) continue;
    LaunchMethod method = one_leg({bits - kLastOfAStrip, kLastOfAStrip}, with_strip);
    method.strip_bytes = 1 << strip;
    return method;
  }
  return {};
}

Method Rules::two_passes(int bits, Access access) const {
  const std::vector<int> passes = even_parts(bits, 2);
  const Index group_bytes = (access == Access::columns ? power_of_two(kCacheLine) : target.point_bytes()) << bits;
  if (!streams() || !stays_in_l2(group_bytes))
    return {launch({passes[0]}, Access::columns), launch({passes[1]}, Access::columns)};
  LaunchMethod joined = launch(passes, Access::columns);
  // A lag of just one group would have the second leg wait for tiles that have only now begun.
  if (access == Access::rows) joined.lag_kib = std::max(joined.lag_kib, static_cast<int>(group_bytes * 5 / 4 / 1024));
  return {joined};
}

std::vector<Method> Rules::for_transform(int bits, Access access, bool joins_first) const {
  // A few long rows are better spread over the chip than each given to one block.
  const bool few =
      access == Access::rows && bits >= largest_tile() - 1 && (points >> bits) * 4 < target.limits.multiprocessors;
  if (bits <= longest_pass(access) && !few) return {{launch({bits}, access)}};

  const int longest = longest_pass(Access::columns);
  std::vector<Method> methods;
  if (const auto whole = cluster(bits, access)) methods.push_back({*whole});
  if (bits < 2 * longest) {
    methods.push_back(two_passes(bits, access));
    return methods;
  }

  const auto first = cluster((bits + 1) / 2, Access::columns);
  const auto second = cluster(bits / 2, Access::columns);
  if (first && second) methods.push_back({*first, *second});

  // Two passes of single blocks would be too narrow. The longest whose columns fill a cache line runs alone, and a pair
  // is joined.
  const int alone = std::min(longest - 1, bits - 12);
  const int pair = std::min(bits - alone, 2 * longest - 2);
  Method method = two_passes(pair, Access::columns);
  for (const int rest : even_parts(bits - pair, ceil_div(bits - pair, longest))) {
    method.insert(joins_first ? method.end() : method.begin(), launch({rest}, Access::columns));
  }
  methods.push_back(method);
  return methods;
}

// The rows of a half spectrum are not aligned to sectors, so the last pass wants the widest stores that it can get. In
// runs of 64, 128 and 256 bytes it measured 1.5, 1.2 and 0.8 to 1.0 ms a GiB.
std::optional<Method> Rules::for_long_real(int bits) const {
  if (!streams() || stays_in_l2(4 * target.point_bytes() << bits)) return {};
  for (const int run : {kCacheLine + 1, kCacheLine}) {
    const int last = largest_tile() - (run + 1 - point_bits(target));  // a tile has a run on each side of the mirror
    Method method = for_transform(bits - last, Access::columns, true).front();
    if (method.size() > 1) continue;
    method.push_back(launch({{last}}, largest_tile(), last));
    return method;
  }
  return {};
}

Index Rules::columns_to_set_aside(int bits, Index width) const {
  constexpr Index kLeastStrips = 16;
  const Index strip = power_of_two(kCacheLine - point_bits(target));
  return streams() && bits >= longest_pass(Access::columns) && width > kLeastStrips * strip ? width % strip : 0;
}

std::vector<int> Rules::split_for_round_trip(int bits, Access access) const {
  if (bits <= longest_pass(access)) return {bits};
  const int longest = longest_pass(Access::columns) - 1;
  if (access == Access::columns) return even_parts(bits, ceil_div(bits, longest));
  const int middle = std::clamp(bits - 8, (bits + 1) / 2 < longest ? (bits + 1) / 2 : longest, largest_tile() - 1);
  std::vector<int> digits = even_parts(bits - middle, ceil_div(bits - middle, longest));
  digits.push_back(middle);
  return digits;
}

Method Rules::for_round_trip(const std::vector<int>& digits, Access middle, bool merged) const {
  std::vector<int> passes = digits;
  passes.insert(passes.end(), digits.rbegin() + (merged ? 1 : 0), digits.rend());
  Method apart;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const bool in_middle = i + 1 == digits.size() || (!merged && i == digits.size());
    apart.push_back(in_middle ? with_room_for_a_round_trip(launch({passes[i]}, middle))
                              : launch({passes[i]}, Access::columns));
  }
  if (passes.size() == 1 || !streams()) return apart;

  // One launch through a ring keeps the workspace bounded, and in L2 where it fits.
  LaunchMethod joined = std::ranges::max(apart, {}, [](const LaunchMethod& one) { return one.threads * one.points; });
  joined = with_room_for_a_round_trip(joined);
  joined.ahead_kib = 0;
  joined.legs.clear();
  for (const int stages : passes) joined.legs.push_back({stages});
  joined.lag_kib = joined.lag_kib * 9 / 4 / static_cast<int>(passes.size());
  return {joined};
}

}  // namespace texfft::detail
