#include <texfft/fft/planner/planner.hpp>

#include <algorithm>
#include <numeric>
#include <span>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/assemble.hpp>
#include <texfft/fft/planner/step_chain.hpp>

namespace texfft::detail {
namespace {

/// A step on its own.
struct Planned {
  StepChain step;
  Schedule schedule;
  /// The step as one pass, if it has a method of one. Only so can it share a launch with its neighbours.
  std::optional<Chain> single_pass;
};

std::vector<Method> methods_of(const StepChain& step, const Target& target) {
  std::vector<Method> methods = target.tuned(step.signatures(), step.points());
  for (const Method& method : step.methods_by_rule({target, step.points()})) methods.push_back(method);
  return methods;
}

Schedule by_the_first_that_fits(const StepChain& step, const Target& target) {
  for (const Method& method : methods_of(step, target)) {
    const std::optional<Chain> chain = step.chain(method);
    std::optional<Schedule> schedule = chain ? assemble(*chain, method, target) : std::nullopt;
    if (!schedule) continue;
    if (step.chirped()) {
      schedule->chirps = {step.chirp_tables(method)};
      for (Launch& launch : schedule->launches) launch.chirp = 0;
    }
    return *schedule;
  }
  throw Unsupported(
      concat(step.points(), " points in transforms of 2^", step.bits(), " do not fit ", target.limits.name));
}

Planned plan_step(const StepChain& step, const Target& target) {
  Planned planned = {step};
  for (const StepChain& part : step.parts({target, step.points()})) {
    planned.schedule.append(by_the_first_that_fits(part, target));
  }
  const std::vector<Method> methods = methods_of(step, target);
  const auto single = std::ranges::find_if(methods, [](const Method& method) { return stages_of(method).size() == 1; });
  if (!step.chirped() && single != methods.end()) planned.single_pass = step.chain(*single);
  return planned;
}

/// Ways to run the single passes of neighbouring axes in one launch, best first. Their rows have `row_stages`.
std::vector<Method> joining_methods(const std::vector<int>& bits, int row_stages, const Rules& rules) {
  const int total = std::accumulate(bits.begin(), bits.end(), 0);
  std::vector<Method> methods;
  const auto offer = [&](const LaunchMethod& launch) {
    if (const auto suited = rules.suited_to_rows(launch, row_stages)) methods.push_back({*suited});
  };
  if (total <= rules.largest_tile()) offer(rules.one_leg(bits, total));
  if (rules.streams() && bits.size() == 3 && bits[0] + bits[1] <= rules.largest_tile()) {
    // Planes in a block, then their columns. A cluster's two handovers between short axes measured a third slower.
    LaunchMethod planes =
        rules.one_leg({bits[0], bits[1]}, std::max({bits[0] + bits[1], bits[2] + 3, rules.cluster_tile()}));
    planes.legs.push_back({bits[2]});
    offer(planes);
  }
  // A cluster measured slower still with fewer points a thread, so it keeps its own and leaves the shortest rows.
  if (total > rules.largest_tile() && row_stages > 4) methods.push_back({rules.one_leg(bits, total)});
  if (rules.streams() && bits.size() == 2) offer(rules.launch(bits, Access::columns));
  return methods;
}

std::optional<Schedule> join_steps(std::span<const Planned> run, const Target& target) {
  Chain chain;
  std::vector<int> bits;
  std::vector<std::string> signatures;
  int row_stages = kMaxStages;
  for (const Planned& planned : run) {
    const std::optional<Chain>& own = planned.single_pass;
    if (!own) return {};
    chain.passes.push_back(own->passes.front());
    chain.order = own->order;
    chain.table_stages = std::max(chain.table_stages, own->table_stages);
    bits.push_back(planned.step.bits());
    if (planned.step.access() == Access::rows) row_stages = planned.step.bits();
    signatures.push_back(planned.step.name());
  }
  const Rules rules = {target, run.front().step.points()};
  std::vector<Method> methods = target.tuned({join(signatures, " + ")}, rules.points);
  const auto measured = std::ssize(methods);
  for (const Method& method : joining_methods(bits, row_stages, rules)) methods.push_back(method);
  for (const Method& method : methods) {
    std::optional<Schedule> schedule = assemble(chain, method, target);
    if (schedule &&
        (&method - methods.data() < measured || rules.stays_in_l2(schedule->launches.front().group_bytes))) {
      return schedule;
    }
  }
  return {};
}

}  // namespace

Schedule plan_transform(const Steps& steps, const Target& target) {
  std::vector<Planned> planned;
  planned.reserve(steps.steps.size());
  for (std::size_t i = 0; i < steps.steps.size(); ++i) planned.push_back(plan_step(StepChain(steps, i), target));

  Schedule schedule = {.precision = target.precision, .staging_elements = steps.staging_elements};
  for (std::span<const Planned> rest = planned; !rest.empty();) {
    // Each launch takes as many axes as it can.
    std::size_t count = rest.size();
    std::optional<Schedule> joined;
    while (count > 1 && !(joined = join_steps(rest.first(count), target))) --count;
    schedule.append(joined ? *joined : rest.front().schedule);
    rest = rest.subspan(count);
  }
  return schedule;
}

}  // namespace texfft::detail
