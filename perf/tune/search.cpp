#include <texfft/perf/tune/search.hpp>

#include <algorithm>

#include <texfft/core/cuda.hpp>
#include <texfft/perf/tune/planned.hpp>

namespace texfft::perf {
namespace {

using detail::Method;

/// As in the report's ties: a smaller gain is noise, however steady the samples.
constexpr double kLeastGain = 0.01;

std::unique_ptr<Contender> plan_in_double(Case subject) {
  subject.precision = Precision::f64;
  subject.placement = Placement::out_of_place;
  return plan_with(subject, detail::Tuning{});
}

/// Methods of one case that are measured together. The first is the one to beat.
struct Race {
  Finding* finding;
  std::vector<Method> methods;
  std::vector<Row> rows;

  [[nodiscard]] bool timed(std::size_t i) const { return rows[i].status == Status::ok; }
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
  const Case& subject = race.finding->subject;
  const std::string signature = Candidates(subject, limits).signature();
  Contest contest{subject};
  for (const Method& method : race.methods) {
    const detail::Tuning tuning = {{signature, 0, method}};
    contest.entries.push_back(
        {subject, {"texfft", detail::to_text(method)}, [=] { return plan_with(subject, tuning); }});
  }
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
    std::ranges::copy_if(race.rows, std::back_inserter(finding.faults),
                         [](const Row& row) { return row.status != Status::ok; });
    finding.best = race.methods[race.winner()];
    if (!race.timed(0)) continue;
    finding.best_ms = race.times(race.winner()).median;
    if (race.methods[0] == finding.usual) finding.usual_ms = race.times(0).median;
  }
}

}  // namespace

std::vector<Finding> search(const std::vector<Case>& cases, const detail::Limits& limits, const Measure& measure) {
  std::vector<Finding> findings;
  for (const Case& subject : cases) {
    const Candidates candidates(subject, limits);
    const detail::Method usual = candidates.around(candidates.usual(), Knob::layout).front();
    findings.push_back({subject, usual, usual});
  }
  for (const Knob knob : kKnobs) {
    std::vector<Race> races;
    for (Finding& finding : findings) {
      const Race race{&finding, Candidates(finding.subject, limits).around(finding.best, knob)};
      if (knob == kKnobs.front() || (finding.measured() && race.methods.size() > 1)) races.push_back(race);
    }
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

std::vector<Finding> search(const std::vector<Case>& cases, const Sweep& sweep) {
  for (const Case& subject : cases) check_memory(subject, sweep.device);
  int done = 0;
  Sweep round = sweep;
  round.reference = plan_in_double;
  round.on_progress = [&](double fraction, const std::string& activity) {
    sweep.on_progress((done + fraction) / (kKnobs.size() + 1), activity);
  };
  return search(cases, detail::limits_of(sweep.device.ordinal()), [&](const std::vector<Contest>& contests) {
    std::vector<Row> rows = run_sweep(contests, round);
    ++done;
    return rows;
  });
}

}  // namespace texfft::perf
