#include <texfft/perf/survey/measure.hpp>

#include <algorithm>
#include <future>
#include <map>
#include <random>
#include <set>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/planner/methods/cost.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/perf/contenders/library.hpp>
#include <texfft/perf/counters/timing.hpp>

namespace texfft::perf {
namespace {

/// Cases that are begun together, and so can overrun the time.
constexpr int kWidestWindow = 16;

/// Moves the cheapest of each way to join passes to the front, so that the model cannot hide one that it misjudges.
detail::PricedMethods with_each_form_early(detail::PricedMethods methods) {
  std::set<std::string> seen;
  detail::PricedMethods early;
  detail::PricedMethods late;
  for (auto& priced : methods) {
    std::string form = to_text(priced.method);
    std::erase_if(form, [](char letter) { return std::string_view("*>;(").find(letter) == std::string_view::npos; });
    form += std::to_string(detail::product_of(lengths_of(priced.method)));  // and of each padded length
    (seen.insert(form).second ? early : late).push_back(std::move(priced));
  }
  early.insert(early.end(), late.begin(), late.end());
  return early;
}

/// Draws ways to run a case, of which the cheaper in the model are the likelier.
class Draws {
 public:
  Draws(const Case& subject, const detail::Target& target, std::uint64_t seed)
      : steps_(detail::decompose(detail::graph_of(problem_of(subject))).steps), target_(target), random_(seed) {
    for (std::size_t first = 0; first < steps_.size(); ++first) {
      for (std::size_t count = 1; first + count <= steps_.size(); ++count) {
        layouts_[{first, count}] = with_each_form_early(detail::best_layouts(range(first, count), target));
      }
    }
  }

  /// The cheapest way for each division of the steps into parts.
  [[nodiscard]] std::vector<Parts> divisions(std::size_t first = 0) const {
    if (first == steps_.size()) return {{}};
    std::vector<Parts> all;
    for (std::size_t count = 1; first + count <= steps_.size(); ++count) {
      const detail::PricedMethods& methods = layouts_.at({first, count});
      if (methods.empty()) continue;
      for (Parts& rest : divisions(first + count)) {
        rest.insert(rest.begin(), {count, methods.front().method});
        all.push_back(std::move(rest));
      }
    }
    return all;
  }

  /// Changes one part: its layout perhaps, and a few knobs.
  Parts varied(Parts parts) {
    const std::size_t chosen = random_() % parts.size();
    std::size_t first = 0;
    for (std::size_t i = 0; i < chosen; ++i) first += parts[i].steps;
    Part& part = parts[chosen];
    part.method = early(layouts_.at({first, part.steps}), 0.35).method;
    for (auto turns = random_() % 4; turns > 0; --turns) {
      const detail::Knob knob = random_() % 2 == 0 ? detail::Knob::block : detail::kKnobs[2 + random_() % 2];
      const detail::PricedMethods around = detail::methods_around(range(first, part.steps), part.method, knob, target_);
      if (!around.empty()) part.method = early(around, 0.1).method;
    }
    return parts;
  }

  template <class T>
  const T& early(const std::vector<T>& choices, double chance) {
    return choices[std::geometric_distribution<std::size_t>(chance)(random_) % choices.size()];
  }

 private:
  [[nodiscard]] detail::StepRange range(std::size_t first, std::size_t count) const {
    return detail::StepRange(steps_).subspan(first, count);
  }

  std::vector<detail::Step> steps_;
  const detail::Target& target_;
  std::mt19937_64 random_;
  std::map<std::pair<std::size_t, std::size_t>, detail::PricedMethods> layouts_;
};

Contest contest_of(const Case& subject, const std::vector<Parts>& ways, Device device) {
  Contest contest{subject};
  for (const Parts& parts : ways) {
    const auto scheduler = [=](const detail::Steps& /*steps*/, const detail::Target& target) {
      const detail::Expected<detail::Schedule> schedule = schedule_of(subject, parts, target);
      if (!schedule) throw Unsupported(std::string(schedule.refusal().reason));
      return *schedule;
    };
    std::vector<std::string> methods;
    for (const Part& part : parts) methods.push_back(to_text(part.method));
    contest.entries.push_back({subject, {"texfft", detail::join(methods, "; ")}, [=] {
                                 return plan_with(subject, scheduler, Options{device});
                               }});
  }
  return contest;
}

}  // namespace

std::vector<Parts> ways_to_survey(const Case& subject, const Survey& survey, const detail::Target& target) {
  const auto cost = [&](const Parts& parts) {
    const detail::Expected<detail::Schedule> schedule = schedule_of(subject, parts, target);
    return schedule ? microseconds(*schedule, target) : HUGE_VAL;
  };
  Draws draws(subject, target, survey.seed);
  std::vector<Parts> divisions = draws.divisions();
  std::ranges::sort(divisions, {}, cost);
  std::vector<Parts> ways;
  for (int attempt = 0; !divisions.empty() && attempt < 20 * survey.each && std::ssize(ways) < survey.each; ++attempt) {
    Parts way = attempt < std::ssize(divisions) ? divisions[attempt] : draws.varied(draws.early(divisions, 0.5));
    if (cost(way) <= survey.slack * cost(divisions[0]) && std::ranges::count(ways, way) == 0)
      ways.push_back(std::move(way));
  }
  return ways;
}

std::vector<Row> measure(const std::vector<Case>& cases, const Survey& survey, const Sweep& sweep,
                         const std::function<void(const Sample&)>& on_sample) {
  const Stopwatch stopwatch;
  Sweep timed = sweep;
  std::size_t done = 0;
  timed.on_progress = [&](double /*fraction*/, const std::string& activity) {
    const double by_time = std::min(stopwatch.ms() / 1000 / survey.seconds, 1.0);
    sweep.on_progress(std::max(by_time, static_cast<double>(done) / static_cast<double>(cases.size())), activity);
  };
  std::vector<Row> faults;
  const std::size_t window = std::min(core_count(), kWidestWindow);
  for (std::size_t first = 0; first < cases.size() && stopwatch.ms() < 1000 * survey.seconds; first += window) {
    std::vector<std::future<std::vector<Parts>>> drawing;
    for (std::size_t i = first; i < std::min(first + window, cases.size()); ++i) {
      const detail::Target target = {detail::limits_of(sweep.device.ordinal()), cases[i].precision};
      drawing.push_back(std::async(std::launch::async, ways_to_survey, cases[i], survey, target));
    }
    std::vector<Contest> contests;
    std::vector<Parts> all;
    for (auto& drawn : drawing) {
      const std::vector<Parts> ways = drawn.get();
      contests.push_back(contest_of(cases[first + contests.size()], ways, sweep.device));
      all.insert(all.end(), ways.begin(), ways.end());
    }
    auto parts = all.begin();
    for (const Row& row : run_sweep(contests, timed)) {
      const bool lone_graph = row.timing.method == Method::graph && row.timing.calls == 1;
      if (row.ok()) {
        on_sample({row.subject, *parts, 1000 * row.ms(), lone_graph, row.costs.local_bytes});
      } else {
        faults.push_back(row);
      }
      ++parts;
    }
    done += contests.size();
  }
  return faults;
}

}  // namespace texfft::perf
