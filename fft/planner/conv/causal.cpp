#include <texfft/fft/planner/conv/causal.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/conv/causal_slices.hpp>
#include <texfft/fft/planner/conv/round_trip.hpp>

namespace texfft::detail {
namespace {

/// Forward as any overlap-save, with the filters' spectra in the workspace.
CausalSchedule as_round_trip(const CausalProblem& problem, const Segments& segments, const Target& target) {
  const Tiles tiles = segments.tiles();
  const TilePolicies policies = {.spectra = segments.channels,
                                 .load = transfer_of(CausalArray::signal, problem, segments),
                                 .multiply = causal_policy("MultiplyByFilter", problem, segments),
                                 .store = transfer_of(CausalArray::output, problem, segments),
                                 .load_filter = transfer_of(CausalArray::filter, problem, segments)};
  const std::vector<Method> tuned = target.tuned({"causal " + length_text(segments.points)}, tiles.points());
  const RoundTrip trip = plan_round_trip(tiles, policies, tuned, target);
  Schedule schedule = trip.transform_filters;
  schedule.append(trip.convolve);
  schedule.reserve(Slot::spectrum, segments.channels * segments.points * target.point_bytes());
  return {problem, segments, 1, schedule};
}

CausalSchedule plan_chunk(const CausalProblem& problem, const Segments& segments, const Target& target) {
  const Tiles tiles = segments.tiles();
  const std::string signature =
      (problem.is_forward() ? "causal turns " : "causal gradient ") + length_text(segments.points);
  std::vector<Method> methods = target.tuned({signature}, tiles.points());
  if (!problem.is_forward() || meeting_of(tiles, target) == Meeting::memory)
    methods.push_back(in_turn_by_rule(problem, segments, target));
  const auto attempt = [&](const Method& method) { return plan_in_turn(problem, segments, method, target); };
  if (const auto plan = target.first_usable(methods, attempt)) return *plan;
  if (problem.is_forward()) return as_round_trip(problem, segments, target);
  throw Unsupported(concat("segments of ", segments.points, " points do not fit ", target.limits.name));
}

}  // namespace

std::string CausalSchedule::describe() const {
  return concat(segments.channels, " channels at a time, each ", segments.per_channel, " segments of ", segments.points,
                " points, ", turns, " in turn\n");
}

CausalSchedule plan_causal(const CausalProblem& problem, Target target) {
  // A source may keep its table in shared memory, which the slices' sums must then leave to it.
  if (!target.table_shared_bytes.empty()) {
    target.limits.shared_bytes_per_block -=
        target.table_shared_bytes.at(choose_segments(problem, target).tiles().table_stages);
  }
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
  plan.schedule.includes.emplace_back("texfft/fft/device/conv/causal_policies.cuh");
  return plan;
}

}  // namespace texfft::detail
