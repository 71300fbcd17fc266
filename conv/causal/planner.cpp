#include <texfft/conv/causal/planner.hpp>

#include <algorithm>

#include <texfft/conv/causal/in_turn.hpp>
#include <texfft/conv/planner/round_trip.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/rules.hpp>

namespace texfft::detail {
namespace {

/// Narrow rows leave a round trip bound by arithmetic, not by memory. Where 32 points a thread save two of its four
/// exchanges, they take a sixth fewer instructions.
std::vector<Method> methods_for(const Tiles& tiles, const Target& target) {
  const Index points = tiles.tile_points();
  std::vector<Method> methods = target.tuned({"causal " + length_text(points)}, tiles.points());
  const Rules rules = {target, tiles.points()};
  if (target.precision == Precision::f32 && (points == 512 || points == 1024) && rules.streams()) {
    methods.push_back({{.legs = in_own_legs({points}),
                        .points = 32,
                        .threads = 128,
                        .residents = 4,
                        .ahead_kib = rules.sixth_of_l2_kib() / 2}});
  }
  return methods;
}

/// Forward as any overlap-save, with the filters' spectra in the workspace.
CausalSchedule as_round_trip(const CausalProblem& problem, const Segments& segments, const Target& target) {
  const Tiles tiles = segments.tiles();
  const TilePolicies policies = {.spectra = segments.channels,
                                 .load = transfer_of(CausalArray::signal, problem, segments),
                                 .multiply = causal_policy("MultiplyByFilter", problem, segments),
                                 .store = transfer_of(CausalArray::output, problem, segments),
                                 .load_filter = transfer_of(CausalArray::filter, problem, segments)};
  const RoundTrip trip = plan_round_trip(tiles, policies, methods_for(tiles, target), target);
  Schedule schedule = trip.transform_filters;
  schedule.append(trip.convolve);
  schedule.reserve(Slot::spectrum, segments.channels * segments.points * target.point_bytes());
  return {segments, 1, schedule};
}

CausalSchedule plan_chunk(const CausalProblem& problem, const Segments& segments, const Target& target) {
  const Tiles tiles = segments.tiles();
  const std::string signature =
      (problem.is_forward() ? "causal turns " : "causal gradient ") + length_text(segments.points);
  std::vector<Method> methods = target.tuned({signature}, tiles.points());
  if (!problem.is_forward() || meeting_of(tiles, target) == Meeting::memory)
    methods.push_back(in_turn_by_rule(problem, segments, target));
  for (const Method& method : methods) {
    if (const Expected<InTurn> plan = plan_in_turn(problem, segments, method, target))
      return {segments, plan->turns, plan->schedule};
  }
  if (problem.is_forward()) return as_round_trip(problem, segments, target);
  throw Unsupported(concat("segments of ", segments.points, " points do not fit ", target.limits.name));
}

}  // namespace

CausalSchedule plan_causal(const CausalProblem& problem, const Target& target) {
  check(problem);
  Segments segments = choose_segments(problem, target);
  const auto chunks_of = [&](Index most) {
    segments.channels = ceil_div(problem.channels, ceil_div(problem.channels, std::max<Index>(most, 1)));
    return plan_chunk(problem, segments, target);
  };
  CausalSchedule plan = chunks_of(kMostTiles / segments.per_channel);
  while (segments.channels > 1 && plan.schedule.region_start(Slot::count) > problem.workspace_limit) {
    plan = chunks_of(problem.workspace_limit / ceil_div(plan.schedule.region_start(Slot::count), segments.channels));
  }
  plan.schedule.arguments_type = "CausalArguments";
  plan.schedule.includes.emplace_back("texfft/conv/device/causal_policies.cuh");
  return plan;
}

}  // namespace texfft::detail
