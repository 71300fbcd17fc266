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

bool is_binary(StepRange steps) {
  return std::ranges::all_of(steps, [](const Step& step) { return is_power_of_two(step.algorithm.transformed); });
}

/// Whether a block has room for all axes of a real array and for its half spectrum, in a batch that outgrows L2. The
/// columns of that spectrum come to no power of two, so the cost model shapes the block.
bool is_small_and_real(StepRange steps, const Target& target) {
  Index points = 1;
  for (const Step& step : steps) points *= step.algorithm.transformed;
  const auto is_real = [](const Step& step) {
    return step.kind != Kind::complex && step.to.port.trigonometry() == nullptr;
  };
  const Rules rules = {target, points_of(steps.front())};
  return steps.size() > 1 && rules.streams() && 2 * points <= rules.largest_tile() &&
         std::ranges::any_of(steps, is_real);
}

/// Whether the cost model measured faster than the rules, which were made for complex rows and for large batches. It
/// knows no length of 1, and takes a hook to cost nothing.
bool suits_the_model(StepRange steps, const Target& target) {
  constexpr Index kLongRowBytes = 32 << 10;
  const auto is_bare = [](const Step& step) {
    const auto is_hook = [](const Adaptor& adaptor) { return std::holds_alternative<UserCode>(adaptor); };
    return step.algorithm.transformed > 1 && !returns(step) && std::ranges::all_of(step.from.port.adaptors, is_hook) &&
           std::ranges::all_of(step.to.port.adaptors, is_hook);
  };
  if (steps.size() > 1 && std::ranges::any_of(steps, operates_on_spectrum)) return true;  // no rule joins these
  if (!std::ranges::all_of(steps, is_bare)) return false;
  const Step& step = steps.front();
  const Rules rules = {target, points_of(step)};
  if (!step.first || !step.last) return !rules.streams();  // one of several axes
  const Index length = step.algorithm.transformed;
  if (access_of(step) != Access::rows) return false;
  // One thread can hold so short a real row, and needs no exchange for its mirror images.
  if (step.kind != Kind::complex && length >= 4 && length <= 16) return true;
  return rules.has_few_rows(length) && !rules.streams() && length >= rules.points_in(kLongRowBytes) &&
         (step.kind == Kind::real_to_complex || target.precision == Precision::f64);
}

/// Whether the cost model chooses the method, and not the rules.
bool is_modelled(StepRange steps, const Target& target) {
  return !is_binary(steps) || is_small_and_real(steps, target) || suits_the_model(steps, target);
}

/// Whether a step is short enough to share a launch with its neighbours.
bool has_single_pass(const Step& step, const Target& target) {
  const Rules rules = {target, points_of(step)};
  const auto is_single = [](const Method& method) { return lengths_of(method).size() == 1; };
  return std::ranges::any_of(target.tuned(signatures_of({&step, 1}), rules.points), is_single) ||
         std::ranges::any_of(rules.for_steps({&step, 1}), is_single);
}

std::optional<Schedule> by_the_tables(StepRange steps, const Target& target) {
  for (const Method& method : target.tuned(signatures_of(steps), points_of(steps.front()))) {
    Expected<Schedule> schedule = schedule_by(steps, method, target);
    if (schedule) return std::move(*schedule);
    target.skip(method, schedule.refusal());
  }
  return {};
}

Expected<Schedule> by_the_rules(StepRange steps, const Target& target) {
  const Rules rules = {target, points_of(steps.front())};
  Refusal refusal = {"no rule joins these axes"};
  for (const Method& method : rules.for_steps(steps)) {
    Expected<Schedule> schedule = schedule_by(steps, method, target);
    if (schedule && (steps.size() == 1 || rules.stays_in_l2(schedule->launches[0].pace.group_bytes))) return schedule;
    if (!schedule) refusal = schedule.refusal();
  }
  return refusal;
}

/// A step over all whole strips of its columns and then over the few that are left, if it has such. Joined passes
/// cannot work on strips otherwise, and the width of a real array's spectrum is odd.
Expected<Schedule> in_whole_strips(const Step& step, const Target& target) {
  const std::optional<int> axis = axis_across(step);
  if (!axis || returns(step) || step.kind != Kind::complex) return Refusal{"the step has no strips"};
  const Index width = step.to.shape[*axis];
  const Index rest = Rules{target, points_of(step)}.columns_to_set_aside(step.length, width);
  if (rest == 0) return Refusal{"no column is left over"};
  Schedule schedule;
  for (const Step& part : {columns_of(step, 0, width - rest), columns_of(step, width - rest, rest)}) {
    const Expected<Schedule> own = schedule_of({&part, 1}, target);
    if (!own) return own;
    schedule.append(*own);
  }
  return schedule;
}

/// Ways to run neighbouring steps without the others, best first.
std::vector<Schedule> ways_to_run(StepRange steps, const Target& target) {
  std::vector<Schedule> ways;
  if (steps.size() == 1) {
    if (Expected<Schedule> parts = in_whole_strips(steps[0], target)) ways.push_back(std::move(*parts));
  } else if (is_binary(steps) && !suits_the_model(steps, target) &&
             !std::ranges::all_of(steps, [&](const Step& step) { return has_single_pass(step, target); })) {
    return {};
  }
  Expected<Schedule> whole = schedule_of(steps, target);
  if (whole) ways.push_back(std::move(*whole));
  if (steps.size() > 1 || !ways.empty()) return ways;
  throw Unsupported(concat(points_of(steps[0]), " points in transforms of ", steps[0].algorithm.transformed,
                           " do not fit ", target.limits.name, ": ", whole.refusal().reason));
}

/// The steps, with the two around a spectral operator's functions joined if that gives a sound round trip.
std::vector<Step> with_middle_joined(const Steps& steps, const Target& target) {
  std::vector<Step> all = steps.steps;
  if (!steps.round_trip) return all;
  const auto back = all.begin() + std::ssize(all) / 2;
  Step joined = back[-1];
  // The port's first adaptor is the conjugation.
  joined.operation.assign(joined.to.port.adaptors.rbegin(), joined.to.port.adaptors.rend() - 1);
  joined.to = back->to;
  joined.last = back->last;
  joined.aliased = joined.from.place == joined.to.place || (steps.in_place && joined.first && joined.last);
  const Algorithm& algorithm = joined.algorithm;
  const bool too_long = algorithm.transformed > Rules{target}.longest_pass(access_of(joined));
  if (algorithm.bluestein || (joined.kind != Kind::complex && !algorithm.paired) ||
      (needs_single_pass(joined) && too_long) || !schedule_of({&joined, 1}, target)) {
    return all;
  }
  all.erase(back)[-1] = joined;
  return all;
}

/// Passes that meet on chip need no room between them.
bool uses_staging(const Schedule& schedule) {
  return std::ranges::any_of(schedule.launches, [](const Launch& launch) {
    return std::ranges::any_of(launch.legs, [](const Leg& leg) {
      return leg.passes.back().store && leg.passes.back().store->slot == Slot::staging;
    });
  });
}

}  // namespace

Expected<Schedule> schedule_by(StepRange steps, const Method& method, const Target& target) {
  const Expected<Chain> chain = chain_of(steps, method);
  if (!chain) return chain.refusal();
  return assemble(*chain, method, target);
}

Expected<Schedule> schedule_of(StepRange steps, const Target& target) {
  if (std::optional<Schedule> tuned = by_the_tables(steps, target)) return std::move(*tuned);
  if (!is_modelled(steps, target)) return by_the_rules(steps, target);
  const Expected<Method> cheapest = cheapest_method(steps, target);
  if (!cheapest) return cheapest.refusal();
  Expected<Schedule> schedule = schedule_by(steps, *cheapest, target);
  if (schedule) return schedule;
  // That choice was for a typical batch, which will not do where passes work across the batch's axis.
  const PricedMethods own = best_layouts(steps, target);
  return own.empty() ? schedule : schedule_by(steps, own.front().method, target);
}

Method method_of(const Schedule& schedule) {
  Method method;
  for (const Launch& launch : schedule.launches) method.push_back(launch.method);
  return method;
}

Schedule plan_transform(const Steps& steps, const Target& target) {
  const std::vector<Step> joined = with_middle_joined(steps, target);
  const StepRange all = joined;
  // Under the rules, a launch takes as many axes as it can. Elsewhere the cost model decides, unless a tuning
  // entry names the axes together. It also does where that would part an inverse real transform from its small planes.
  const bool modelled =
      !is_binary(all) || suits_the_model(all, target) || (all.size() > 2 && is_small_and_real(all.last(2), target));
  std::vector<Schedule> from(all.size() + 1);  // the best schedule for the steps from each on
  for (std::size_t first = all.size(); first-- > 0;) {
    std::vector<Schedule> ways;
    for (std::size_t end = all.size(); end > first; --end) {
      const StepRange range = all.subspan(first, end - first);
      const bool settles = !modelled || (range.size() > 1 && by_the_tables(range, target));
      if (settles) ways.clear();
      for (Schedule& way : ways_to_run(range, target)) ways.emplace_back(std::move(way)).append(from[end]);
      if (settles && !ways.empty()) break;
    }
    const auto cost = [&](const Schedule& way) { return modelled ? microseconds(way, target) : 0; };
    from[first] = std::move(*std::ranges::min_element(ways, {}, cost));
  }
  Schedule schedule = std::move(from.front());
  schedule.precision = target.precision;
  if (uses_staging(schedule)) schedule.reserve(Slot::staging, steps.staging_elements * target.point_bytes());
  return schedule;
}

}  // namespace texfft::detail
