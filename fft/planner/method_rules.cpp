// The rules that cut a transform or a round trip into passes and launches.

#include <texfft/fft/planner/rules.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// `bits` in `count` near-equal parts, the smaller first.
std::vector<int> even_parts(int bits, int count) {
  std::vector<int> parts;
  parts.reserve(count);
  for (int i = 0; i < count; ++i) parts.push_back((bits + i) / count);
  return parts;
}

}  // namespace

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
    const int last = largest_tile() - (run + 1 - point_bits());  // a tile has a run on each side of the mirror
    Method method = for_transform(bits - last, Access::columns, true).front();
    if (method.size() > 1) continue;
    method.push_back(launch({{last}}, largest_tile(), last));
    return method;
  }
  return {};
}

Index Rules::columns_to_set_aside(int bits, Index width) const {
  constexpr Index kLeastStrips = 16;
  const Index strip = power_of_two(kCacheLine - point_bits());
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
