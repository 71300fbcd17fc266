#include <texfft/perf/tune/search.hpp>

#include <algorithm>
#include <set>

#include <texfft/perf/contenders/library.hpp>

namespace texfft::perf {
namespace {

using detail::Method;

/// The planner's fetch mode suits the default source. Any other first gets its own, and is given blocks in that mode.
std::vector<Knob> knobs_for(const std::vector<Finding>& findings) {
  std::vector<Knob> knobs(kKnobs.begin(), kKnobs.end());
  if (!findings.empty() && !findings[0].twiddles.empty()) knobs.insert(knobs.begin(), Knob::registers);
  return knobs;
}

/// Methods of one case that are measured together. The first is the one to beat.
struct Race {
  Finding* finding;
  std::vector<Method> methods;
  std::vector<Row> rows;

  [[nodiscard]] bool timed(std::size_t i) const { return rows[i].ok(); }
  [[nodiscard]] Quartiles times(std::size_t i) const { return quartiles(rows[i].timing.samples); }

  /// The fastest of those that beat the first by more than the noise, or else the first.
  [[nodiscard]] std::size_t winner() const {
    std::size_t best = 0;
    for (std::size_t i = 1; timed(0) && i < rows.size(); ++i) {
      if (timed(i) && times(i).median < times(best).median && differ(times(i), times(0), kLeastGain)) best = i;
    }
    return best;
  }
};

Contest contest_of(const Race& race, const detail::Limits& limits) {
  Contest contest{race.finding->subject};
  for (const Method& method : race.methods) contest.entries.push_back(race.finding->entry(method, limits));
  return contest;
}

/// Each winner becomes its finding's best.
void run(std::vector<Race>& races, const detail::Limits& limits, const Measure& measure) {
  std::vector<Contest> contests;
  contests.reserve(races.size());
  for (const Race& race : races) contests.push_back(contest_of(race, limits));
  for (const Row& row : measure(contests)) races.at(row.group).rows.push_back(row);
  for (const Race& race : races) {
    Finding& finding = *race.finding;
    // A source may decline some methods, as when its table leaves their tile no room. Only declining all is news.
    std::ranges::copy_if(race.rows, std::back_inserter(finding.faults), [&](const Row& row) {
      return !row.ok() && (row.status != Status::unsupported || &row == &race.rows.front());
    });
    finding.best = race.methods[race.winner()];
    if (!race.timed(0)) continue;
    finding.best_ms = race.times(race.winner()).median;
    if (race.methods[0] == finding.usual) finding.usual_ms = race.times(0).median;
  }
}

/// Steps with the same signature share their entry, and so their search.
void add_starts(Finding start, const detail::Limits& limits, std::vector<Finding>& findings) {
  std::set<std::string> signatures;
  for (const Scope& scope : start.candidates(limits).scopes()) {
    start.scope = scope;
    const Candidates candidates = start.candidates(limits);
    start.usual = start.best = candidates.around(candidates.usual(), Knob::layout).front();
    if (signatures.insert(candidates.signature()).second) findings.push_back(start);
  }
}

}  // namespace

std::unique_ptr<Contender> plan_in_double(Case subject) {
  subject.precision = Precision::f64;
  subject.placement = Placement::out_of_place;
  if (subject.regime == Regime::on_chip) subject.regime = Regime::streaming;
  return plan_with(subject, detail::Tuning{});
}

Entry Finding::entry(const detail::Method& method, const detail::Limits& limits) const {
  const Candidates own = candidates(limits);
  detail::Tuning tuning = own.saved();
  if (method != usual) {
    std::erase_if(tuning.entries, [&](const detail::TuningEntry& entry) { return entry.signature == own.signature(); });
    tuning.entries.push_back({own.signature(), 0, method});
  }
  return {subject, {"texfft", detail::to_text(method), twiddles}, [tuning, *this] {
            return plan_with(subject, tuning, twiddles, scope.layout);
          }};
}

std::vector<Finding> starts_of(const std::vector<Case>& cases, const detail::Limits& limits,
                               const std::vector<std::string>& sources) {
  std::vector<Finding> findings;
  for (const Case& subject : cases) {
    for (const std::string& twiddles : sources.empty() ? std::vector<std::string>{""} : sources)
      add_starts({.subject = subject, .twiddles = twiddles}, limits, findings);
  }
  return findings;
}

std::vector<Finding> starts_of(std::vector<RecordedPlan> plans, const detail::Limits& limits) {
  std::ranges::stable_sort(plans, std::greater(), [](const RecordedPlan& plan) {
    return static_cast<double>(plan.calls) * static_cast<double>(points_of(plan.subject));
  });
  std::vector<Finding> findings;
  for (const RecordedPlan& plan : std::span(plans).first(std::min(plans.size(), kMostTunedPlans))) {
    Finding start = {plan.subject};
    if (const auto layout = plan.timed_layout()) start.scope.layout = laid_out_problem(plan.subject, *layout);
    add_starts(start, limits, findings);
  }
  return findings;
}

std::vector<Finding> search(std::vector<Finding> findings, const detail::Limits& limits, const Measure& measure) {
  for (bool first = true; const Knob knob : knobs_for(findings)) {
    std::vector<Race> races;
    for (Finding& finding : findings) {
      const Race race{&finding, finding.candidates(limits).around(finding.best, knob)};
      if (first || (finding.measured() && race.methods.size() > 1)) races.push_back(race);
    }
    first = false;
    run(races, limits, measure);
  }
  // The fastest of many was also lucky, so it must win again.
  std::vector<Race> finals;
  for (Finding& finding : findings) {
    if (finding.improved()) finals.push_back({&finding, {finding.usual, finding.best}});
  }
  run(finals, limits, measure);
  return findings;
}

std::vector<Finding> search(const std::vector<Finding>& starts, const Sweep& sweep) {
  for (const Finding& start : starts) check_memory(start.subject, sweep.device);
  int done = 0;
  Sweep round = sweep;
  round.reference = plan_in_double;
  round.on_progress = [&](double fraction, const std::string& activity) {
    sweep.on_progress((done + fraction) / static_cast<double>(knobs_for(starts).size() + 1), activity);
  };
  return search(starts, detail::limits_of(sweep.device.ordinal()), [&](const std::vector<Contest>& contests) {
    std::vector<Row> rows = run_sweep(contests, round);
    ++done;
    return rows;
  });
}

}  // namespace texfft::perf
