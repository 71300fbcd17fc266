#include <texfft/fft/planner/methods/transform.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/cost.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/fft/planner/passes/assemble.hpp>

namespace texfft::detail {
namespace {

/// The method of a power of two that the cost model does not search for: a round trip, or a single pass but for three
/// kinds in which the model's choice measured faster, and for columns that shared memory cramps.
std::optional<Method> by_rule(const Step& step, const Target& target) {
  constexpr Index kLongRowBytes = 32 << 10;
  const Rules rules = {target, points_of(step)};
  const Index length = step.algorithm.transformed;
  const Access access = access_of(step);
  if (!is_power_of_two(length)) return {};
  if (needs_single_pass(step)) return rules.for_round_trip({length}, access);
  if (returns(step)) return rules.for_round_trip(rules.split_for_round_trip(length, access), access);

  const bool alone = step.first && step.last;
  const bool rows = alone && access == Access::rows;
  const bool short_and_real = rows && step.kind != Kind::complex && length >= 4 && length <= 16;
  const bool few_and_long = rows && rules.has_few_rows(length) && length >= rules.points_in(kLongRowBytes);
  const bool one_axis_of_little = !alone && !rules.streams() && length > 1;
  if (length > rules.longest_pass(access) || short_and_real || few_and_long || one_axis_of_little) return {};
  const LaunchMethod launch = rules.launch(length, access);
  return access == Access::columns && rules.is_cramped(launch) ? std::nullopt : std::optional(Method{launch});
}

Expected<Schedule> by_the_tables(StepRange steps, const Target& target) {
  return target.first_usable(target.tuned(signatures_of(steps), points_of(steps.front())),
                             [&](const Method& method) { return schedule_by(steps, method, target); });
}

/// A step over all whole strips of its columns and then over the few that are left, if it has such. Joined passes and
/// mirrored lines cannot work on strips otherwise, and the width of a real array's spectrum is odd.
Expected<Schedule> in_whole_strips(const Step& step, const Target& target) {
  const std::optional<int> axis = axis_across(step);
  if (!axis || returns(step) || (step.kind != Kind::complex && !is_mirrored(step)))
    return Refusal{"the step has no strips"};
  const Index width = step.to.shape[*axis];
  const Rules rules = {target, points_of(step)};
  const Index strip = rules.points_in(kCacheLineBytes);
  const Index rest = width % strip;
  const bool worthwhile = is_mirrored(step) ? width > 2 * strip : rules.streams() && width > 16 * strip;
  if (!worthwhile || step.algorithm.points < rules.longest_pass(Access::columns) || rest == 0)
    return Refusal{"no column is worth setting aside"};
  Schedule schedule;
  for (const Step& part : {columns_of(step, 0, width - rest), columns_of(step, width - rest, rest)}) {
    const Expected<Schedule> own = schedule_of({&part, 1}, target);
    if (!own) return own;
    schedule.append(*own);
  }
  return schedule;
}

/// Ways to run neighbouring steps without the others.
std::vector<Schedule> ways_to_run(StepRange steps, const Target& target) {
  std::vector<Schedule> ways;
  if (steps.size() == 1) {
    if (Expected<Schedule> parts = in_whole_strips(steps[0], target)) ways.push_back(std::move(*parts));
  }
  Expected<Schedule> whole = schedule_of(steps, target);
  if (whole) ways.push_back(std::move(*whole));
  if (steps.size() > 1 || !ways.empty()) return ways;
  throw Unsupported(concat(points_of(steps[0]), " points in transforms of ", steps[0].algorithm.transformed,
                           " do not fit ", target.limits.name, ": ", whole.refusal().reason));
}

/// The two steps around the functions in the first one's store, as one, if that gives a sound round trip.
std::optional<Step> round_trip_of(const Step& there, const Step& back, bool in_place, const Target& target) {
  Step joined = there;
  const std::vector<Adaptor>& adaptors = there.to.port.adaptors;
  // The first adaptor of a complex port is the conjugation.
  joined.operation.assign(adaptors.rbegin(), adaptors.rend() - (there.kind == Kind::complex_to_real ? 0 : 1));
  joined.to = back.to;
  joined.last = back.last;
  joined.aliased = joined.from.place == joined.to.place || (in_place && joined.first && joined.last);
  const Algorithm& algorithm = joined.algorithm;
  const bool too_long = algorithm.transformed > Rules{target}.longest_pass(access_of(joined));
  if (algorithm.bluestein || (joined.kind != Kind::complex && !algorithm.paired) ||
      (needs_single_pass(joined) && too_long) || !schedule_of({&joined, 1}, target)) {
    return {};
  }
  return joined;
}

/// The steps, with neighbours along the same axis joined.
std::vector<Step> with_round_trips(const Steps& steps, const Target& target) {
  std::vector<Step> all = steps.steps;
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    if (all[i].axis != all[i + 1].axis) continue;
    if (const std::optional<Step> joined = round_trip_of(all[i], all[i + 1], steps.in_place, target))
      all.erase(all.begin() + static_cast<Index>(i))[0] = *joined;
  }
  return all;
}

/// Passes that meet on chip need no room between them.
bool uses_staging(const Schedule& schedule) {
  const auto stages = [](const Pass& pass) { return pass.store && pass.store->slot == Slot::staging; };
  return std::ranges::any_of(schedule.launches, [&](const Launch& launch) { return launch.any_pass(stages); });
}

}  // namespace

Expected<Schedule> schedule_by(StepRange steps, const Method& method, const Target& target) {
  const Expected<Chain> chain = chain_of(steps, method);
  if (!chain) return chain.refusal();
  return assemble(*chain, method, target);
}

Expected<Schedule> schedule_of(StepRange steps, const Target& target) {
  if (Expected<Schedule> tuned = by_the_tables(steps, target)) return tuned;
  if (const auto ruled = steps.size() == 1 ? by_rule(steps[0], target) : std::nullopt)
    return schedule_by(steps, *ruled, target);
  // The model prices only time. Fetching each twiddle rounds less, which the longest transforms need, and in double
  // precision it measured under 1% slower.
  const auto by_accurate = [&](Method method) {
    const bool each = target.precision == Precision::f64 || steps[0].algorithm.transformed >= power_of_two(27);
    for (LaunchMethod& launch : method) launch.fetch_each = each;
    return schedule_by(steps, method, target);
  };
  const Expected<Method> cheapest = cheapest_method(steps, target);
  if (!cheapest) return cheapest.refusal();
  Expected<Schedule> schedule = by_accurate(*cheapest);
  if (schedule) return schedule;
  // That choice was for a typical batch, which will not do where passes work across the batch's axis.
  const PricedMethods own = best_layouts(steps, target);
  return own.empty() ? schedule : by_accurate(own.front().method);
}

Method method_of(const Schedule& schedule) {
  Method method;
  for (const Launch& launch : schedule.launches) method.push_back(launch.method);
  return method;
}

Schedule plan_transform(const Steps& steps, const Target& target) {
  const std::vector<Step> joined = with_round_trips(steps, target);
  const StepRange all = joined;
  // The cost model decides which axes share launches, unless a tuning entry names them together.
  std::vector<Schedule> from(all.size() + 1);  // the best schedule for the steps from each on
  for (std::size_t first = all.size(); first-- > 0;) {
    std::vector<Schedule> ways;
    for (std::size_t end = all.size(); end > first; --end) {
      const StepRange range = all.subspan(first, end - first);
      const bool settles = range.size() > 1 && by_the_tables(range, target);
      if (settles) ways.clear();
      for (Schedule& way : ways_to_run(range, target)) ways.emplace_back(std::move(way)).append(from[end]);
      if (settles && !ways.empty()) break;
    }
    const auto cost = [&](const Schedule& way) { return microseconds(way, target); };
    from[first] = std::move(*std::ranges::min_element(ways, {}, cost));
  }
  Schedule schedule = std::move(from.front());
  schedule.precision = target.precision;
  if (uses_staging(schedule)) schedule.reserve(Slot::staging, steps.staging_elements * target.point_bytes());
  return schedule;
}

}  // namespace texfft::detail
