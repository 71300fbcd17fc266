// The rules that cut a transform or a round trip into passes and launches.

#include <texfft/fft/planner/methods/rules.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// The fewest near-equal factors of which none is over `longest`.
Shape factors_within(Index length, Index longest) {
  return even_factors(length, ceil_div(ceil_log2(length), ceil_log2(longest)));
}

}  // namespace

Shape even_factors(Index length, int count) {
  Shape factors;
  for (int i = 0; i < count; ++i) factors.push_back(power_of_two((ceil_log2(length) + i) / count));
  return factors;
}

std::vector<Method> Rules::for_steps(StepRange steps) const {
  if (steps.size() > 1) {
    Shape lengths;
    Index row_length = kMaxLength;
    for (const Step& step : steps) {
      lengths.push_back(step.algorithm.transformed);
      if (access_of(step) == Access::rows) row_length = lengths.back();
    }
    // Each cosine or sine transform pairs the reals along its own axis only.
    const Index pairings = std::ranges::count_if(steps, [](const Step& step) {
      return step.algorithm.transformed < step.from.shape[step.axis] && step.to.port.trigonometry() != nullptr;
    });
    return for_joined_axes(lengths, product_of(lengths) << std::max<Index>(pairings - 1, 0), row_length);
  }
  const Step& step = steps.front();
  const Index length = step.algorithm.transformed;
  const Access access = access_of(step);
  if (needs_single_pass(step)) return {for_round_trip({length}, access)};
  if (returns(step)) return {for_round_trip(split_for_round_trip(length, access), access)};
  // A last pass that trades mirror images needs whole transforms, so it is never part of a strip.
  const bool joins_first = is_mirrored(step) || (!step.aliased && !step.algorithm.paired && step.to.port.is_plain());
  std::vector<Method> methods = for_transform(length, access, joins_first);
  if (is_mirrored(step) && access == Access::rows) {
    if (const auto method = for_long_real(length)) methods.insert(methods.begin(), *method);
  }
  return methods;
}

/// Joined through L2 if that helps.
Method Rules::two_passes(Index length, Access access) const {
  const Shape passes = even_factors(length, 2);
  const Index group_bytes = length * (access == Access::columns ? kCacheLineBytes : target.point_bytes());
  if (!streams() || !stays_in_l2(group_bytes))
    return {launch({passes[0]}, Access::columns), launch({passes[1]}, Access::columns)};
  LaunchMethod joined = launch(passes, Access::columns);
  // A lag of just one group would have the second leg wait for tiles that have only now begun.
  if (access == Access::rows) joined.lag_kib = std::max(joined.lag_kib, static_cast<int>(group_bytes * 5 / 4 / 1024));
  return {joined};
}

/// Of three passes, joining the first two measured faster unless it costs scratch.
std::vector<Method> Rules::for_transform(Index length, Access access, bool joins_first) const {
  // A few long rows are better spread over the chip than each given to one block.
  const bool few = access == Access::rows && 2 * length >= largest_tile() && has_few_rows(length);
  if (length <= longest_pass(access) && !few) return {{launch({length}, access)}};

  const Index longest = longest_pass(Access::columns);
  std::vector<Method> methods;
  if (const auto whole = cluster(length, access)) methods.push_back({*whole});
  if (length < longest * longest) {
    methods.push_back(two_passes(length, access));
    return methods;
  }

  const Shape halves = even_factors(length, 2);
  const auto first = cluster(halves[1], Access::columns);
  const auto second = cluster(halves[0], Access::columns);
  if (first && second) methods.push_back({*first, *second});

  // Two passes of single blocks would be too narrow. The longest whose columns fill a cache line runs alone, and a pair
  // is joined.
  const Index wide = longest / 2;
  const Index pair = std::min(length / std::min(wide, length / 4096), wide * wide);
  Method method = two_passes(pair, Access::columns);
  for (const Index rest : factors_within(length / pair, longest)) {
    method.insert(joins_first ? method.end() : method.begin(), launch({rest}, Access::columns));
  }
  methods.push_back(method);
  return methods;
}

/// For rows whose last pass trades mirror images, if a ring of them would outgrow L2.
///
/// The rows of a half spectrum are not aligned to sectors, so the last pass wants the widest stores that it can get. In
/// runs of 64, 128 and 256 bytes it measured 1.5, 1.2 and 0.8 to 1.0 ms a GiB.
std::optional<Method> Rules::for_long_real(Index length) const {
  if (!streams() || stays_in_l2(4 * length * target.point_bytes())) return {};
  for (const Index run_bytes : {2 * kCacheLineBytes, kCacheLineBytes}) {
    const Index last = largest_tile() / points_in(2 * run_bytes);  // a tile has a run on each side of the mirror
    Method method = for_transform(length / last, Access::columns, true).front();
    if (method.size() > 1) continue;
    method.push_back(launch(in_one_leg({last}), largest_tile(), last));
    return method;
  }
  return {};
}

/// Ways to run a single pass of each of neighbouring axes in one launch.
std::vector<Method> Rules::for_joined_axes(const Shape& lengths, Index unit, Index row_length) const {
  std::vector<Method> methods;
  const auto offer = [&](const LaunchMethod& method) {
    if (const auto suited = suited_to_rows(method, row_length)) methods.push_back({*suited});
  };
  if (unit <= largest_tile()) offer(one_leg(lengths, unit));
  if (streams() && lengths.size() == 3 && lengths[0] * lengths[1] <= largest_tile()) {
    // Planes in a block, then their columns. A cluster's two handovers between short axes measured a third slower.
    LaunchMethod planes =
        one_leg({lengths[0], lengths[1]}, std::max({lengths[0] * lengths[1], 8 * lengths[2], cluster_tile()}));
    planes.legs.push_back({PassMethod{lengths[2]}});
    offer(planes);
  }
  // A cluster measured slower still with fewer points a thread, so it keeps its own and leaves the shortest rows.
  if (unit > largest_tile() && row_length > 16) methods.push_back({one_leg(lengths, unit)});
  if (streams() && lengths.size() == 2) offer(launch(lengths, Access::columns));
  return methods;
}

Index Rules::columns_to_set_aside(Index length, Index width) const {
  constexpr Index kLeastStrips = 16;
  const Index strip = points_in(kCacheLineBytes);
  return streams() && length >= longest_pass(Access::columns) && width > kLeastStrips * strip ? width % strip : 0;
}

Shape Rules::split_for_round_trip(Index length, Access access) const {
  if (length <= longest_pass(access)) return {length};
  const Index wide = longest_pass(Access::columns) / 2;
  if (access == Access::columns) return factors_within(length, wide);
  const Index middle = std::clamp(length / 256, std::min(even_factors(length, 2)[1], wide), largest_tile() / 2);
  Shape digits = factors_within(length / middle, wide);
  digits.push_back(middle);
  return digits;
}

Method Rules::for_round_trip(const Shape& digits, Access middle, bool merged) const {
  Shape passes = digits;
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
  joined.legs = in_own_legs(passes);
  joined.lag_kib = joined.lag_kib * 9 / 4 / static_cast<int>(passes.size());
  return {joined};
}

}  // namespace texfft::detail
