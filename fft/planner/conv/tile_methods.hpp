#pragma once

#include <algorithm>

#include <texfft/fft/planner/conv/tiles.hpp>
#include <texfft/fft/planner/methods/rules.hpp>

// How the round trip of a tile is cut into passes, legs and launches, where no tuning entry says.

namespace texfft::detail {

/// The slowest axis there and back, around a round trip over each plane in a block.
inline Method method_for_planes(const Tiles& tiles, const Rules& rules) {
  const Shape lengths = tiles.lengths();
  const Index block_points = std::max(lengths[1] * lengths[2], rules.cluster_tile());
  LaunchMethod planes = rules.one_leg({lengths[1], lengths[2], lengths[1]}, block_points);
  const LaunchMethod back = rules.launch(lengths[0], Access::columns);
  LaunchMethod there = with_room_for_a_round_trip(back);  // borders take as many registers
  there.ahead_kib = 0;
  // Apart they measured a fifth faster than through a ring.
  if (may_run_apart(tiles, rules.target)) return {there, planes, back};
  planes = with_room_for_a_round_trip(planes);
  planes.legs = {there.legs[0], planes.legs[0], back.legs[0]};
  planes.ahead_kib = 0;
  planes.lag_kib = planes.lag_kib * 5 / 4;
  return {planes};
}

/// For tiles whose lengths are powers of two.
inline Method method_by_rule(const Tiles& tiles, const Target& target) {
  const Rules rules = {target, tiles.points()};
  const Meeting meeting = meeting_of(tiles, target);
  if (meeting == Meeting::planes) return method_for_planes(tiles, rules);
  if (meeting == Meeting::memory)
    return rules.for_round_trip(split_of(tiles, target), Access::rows, tiles.filters == 1);
  const Index points = tiles.tile_points();
  if (meeting == Meeting::block) {
    LaunchMethod launch = with_room_for_a_round_trip(rules.launch(points, Access::rows));
    for (; launch.points > tiles.axes.front().length; launch.points /= 2) launch.threads *= 2;
    if (tiles.filters > 1) {
      launch.legs = in_own_legs({points, points});
      launch.ahead_kib = 0;  // L2 is for the spectra
    }
    return {launch};
  }
  return {rules.one_leg(there_and_back(tiles.axes.size() == 1 ? even_factors(points, 2) : tiles.lengths()), points)};
}

/// Where `is_modelled`: the layouts among which the cost model chooses. See fft/planner/methods/layouts.hpp.
inline std::vector<Method> layouts_of(const Tiles& tiles, const Target& target) {
  const Shape passes = there_and_back(split_of(tiles, target), tiles.filters == 1);
  Method apart;
  for (const Index length : passes) apart.push_back({.legs = in_one_leg({length})});
  std::vector<Method> layouts = {apart};
  if (passes.size() == 1 || tiles.filters > 1) return layouts;

  // Or the three passes in the middle share a launch.
  const Index first = std::ssize(passes) / 2 - 1;
  const Shape middle(passes.begin() + first, passes.begin() + first + 3);
  for (const std::vector<LegMethod>& legs : {in_one_leg(middle), in_own_legs(middle)}) {
    Method& joined = layouts.emplace_back(apart);
    joined.erase(joined.begin() + first, joined.begin() + first + 2)->legs = legs;
  }
  return layouts;
}

}  // namespace texfft::detail
