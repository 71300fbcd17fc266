#include <texfft/perf/tune/candidates.hpp>

#include <algorithm>
#include <set>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/fft/planner/methods/source_tuning.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/planner/routine.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/perf/suites/source_lists.hpp>

namespace texfft::perf {
namespace {

using detail::Access;
using detail::concat;
using detail::kRegisters;
using detail::LaunchMethod;
using detail::Method;
using detail::Rules;

// The planner's search lists the methods of other lengths. Those of powers of two are variations on the rules'.

void add_two_passes(Index length, const Rules& rules, std::vector<Method>& methods) {
  const Shape even = detail::even_factors(length, 2);
  for (const Index first : {even[1], even[1] / 2}) {
    const Shape passes = {first, length / first};
    methods.push_back({rules.one_leg(passes, length)});
    if (rules.streams()) methods.push_back({rules.launch(passes, Access::columns)});
    if (!rules.streams() || !rules.stays_in_l2(4 * rules.target.point_bytes() * length)) {
      methods.push_back({rules.launch({passes[0]}, Access::columns), rules.launch({passes[1]}, Access::columns)});
    }
  }
}

/// One pass alone, after or before a pair that is joined.
void add_three_passes(Index length, const Rules& rules, std::vector<Method>& methods) {
  const Index longest = rules.longest_pass(Access::columns);
  for (const Index alone : {longest / 2, longest / 4, longest / 8}) {
    const LaunchMethod single = rules.launch({alone}, Access::columns);
    const LaunchMethod pair = rules.launch(detail::even_factors(length / alone, 2), Access::columns);
    methods.insert(methods.end(), {{pair, single}, {single, pair}});
  }
}

std::vector<Method> layouts(const detail::Step& step, const Rules& rules) {
  const Index length = step.algorithm.transformed;
  const Index longest = rules.longest_pass(Access::columns);
  std::vector<Method> methods = rules.for_steps({&step, 1});
  if (step.algorithm.bluestein) return methods;
  if (length <= rules.largest_tile()) methods.push_back({rules.launch({length}, Access::rows)});
  // A row that fits a block is only worth splitting where there are too few rows to fill the chip.
  if (length >= (rules.streams() ? rules.largest_tile() : 1024) && length <= longest * longest) {
    add_two_passes(length, rules, methods);
  }
  if (2 * length >= longest * longest) add_three_passes(length, rules, methods);
  return methods;
}

int data_registers(const LaunchMethod& launch, const Rules& rules) {
  return launch.points * static_cast<int>(rules.target.point_bytes()) / 4;
}

std::vector<LaunchMethod> blocks(const LaunchMethod& launch, const Rules& rules) {
  const int points = launch.points;
  const int threads = launch.threads;
  std::vector<LaunchMethod> launches;
  for (const auto& shape : {std::pair{points / 2, threads * 2},
                            {points * 2, threads / 2},
                            {points, threads / 2},
                            {points, threads * 2},
                            {points / 2, threads}}) {
    LaunchMethod other = launch;
    std::tie(other.points, other.threads) = shape;
    if (other.points < 2 || data_registers(other, rules) > 64 || other.threads < 32 || other.threads > 1024) continue;
    other.residents = std::clamp(kRegisters / std::max(2 * data_registers(other, rules), 64) / other.threads, 1, 8);
    launches.push_back(other);
  }
  return launches;
}

std::vector<LaunchMethod> registers(const LaunchMethod& launch, const Rules& rules) {
  std::vector<LaunchMethod> launches = {launch, launch};
  launches[0].fetch_each = !launch.fetch_each;
  launches[1].strip_bytes = launch.strip_bytes == 128 ? 256 : 128;
  const int step = std::max(launch.residents / 4, 1);
  for (const int residents : {launch.residents + step, launch.residents - step}) {
    const int threads = residents * launch.threads;
    if (residents < 1 || threads > rules.target.limits.resident_threads ||
        kRegisters / threads < data_registers(launch, rules) + 16)
      continue;
    launches.emplace_back(launch).residents = residents;
  }
  return launches;
}

std::vector<LaunchMethod> paces(const LaunchMethod& launch, const Rules& rules) {
  std::vector<LaunchMethod> launches;
  if (!rules.streams()) return launches;
  const int twelfth_of_l2_kib = static_cast<int>(std::max<Index>(rules.target.limits.l2_bytes / 12 >> 18, 1) << 8);
  for (const int twelfths : {0, 1, 2}) launches.emplace_back(launch).ahead_kib = twelfths * twelfth_of_l2_kib;
  for (const int quarters : {2, 3, 6}) launches.emplace_back(launch).lag_kib = launch.lag_kib * quarters / 4;
  launches.emplace_back(launch).discard = !launch.discard;
  return launches;
}

/// Each changes one launch.
std::vector<Method> variations(const Method& method, Knob knob, const Rules& rules) {
  const auto vary = knob == Knob::block ? blocks : knob == Knob::registers ? registers : paces;
  std::vector<Method> methods;
  for (std::size_t i = 0; i < method.size(); ++i) {
    for (const LaunchMethod& launch : vary(method[i], rules)) methods.emplace_back(method)[i] = launch;
  }
  return methods;
}

/// Equal for methods that differ only in a setting that their launches ignore.
std::string launches_of(const detail::Schedule& schedule) {
  std::string text;
  for (const detail::Launch& launch : schedule.launches) {
    LaunchMethod method = launch.method;
    method.lag_kib = launch.pace.lag_tiles;
    method.strip_bytes = 0;
    text += concat(to_text(Method{method}), " ", launch.units, ";");
  }
  return text;
}

void check_tunable(const Case& subject) {
  if (subject.shape.size() == 1 && subject.shape[0] >= 4) return;
  throw InvalidArgument(concat(describe(subject), ": tuning takes one axis of at least 4 points"));
}

}  // namespace

std::vector<Case> tuning_cases(const Selection& selection) {
  std::vector<Op> ops = selection.ops;
  const bool on_chip = std::ranges::count(selection.regimes, Regime::on_chip) > 0;
  if (ops.empty()) {
    const bool in_place = std::ranges::count(selection.placements, Placement::in_place) > 0;
    ops = in_place || on_chip ? std::vector{Op::c2c} : std::vector{Op::c2c, Op::r2c, Op::c2r};
  }
  std::vector<Case> cases;
  for (const Op op : ops) {
    if (is_convolution(op)) throw InvalidArgument("tuning takes c2c, r2c and c2r, and no convolution");
    Selection own = selection;
    own.ops = {op};
    if (own.sizes.empty()) own.sizes = parse_shapes(on_chip ? "2^8..2^13" : op == Op::c2c ? "2^8..2^24" : "2^10..2^20");
    if (own.regimes.empty() && !own.batch) own.regimes = {Regime::latency, Regime::streaming};
    for (const Case& subject : cases_of(Suite::shapes, own)) {
      check_tunable(subject);
      cases.push_back(subject);
    }
  }
  return cases;
}

std::vector<std::string> tuning_sources(const Selection& selection) {
  std::vector<std::string> sources = expand_sources(selection.twiddles);
  std::set<std::string> tags;
  for (const std::string& twiddles : sources) {
    detail::find_source(twiddles);
    if (tags.insert(detail::tag_of_source(twiddles)).second) continue;
    throw InvalidArgument(concat("twiddle source '", twiddles,
                                 "' has the name of another, and a tuning file knows a source by its name"));
  }
  return sources;
}

Candidates::Candidates(const Case& subject, const detail::Limits& limits, const std::string& twiddles)
    : target_(
          detail::target_for(subject.precision, twiddles.empty() ? Options() : Options{.twiddles = twiddles}, limits)),
      step_(decompose(detail::graph_of(problem_of(subject)), target_.radices()).steps.front()),
      one_pass_(subject.regime == Regime::on_chip) {
  target_.tuning = {};
}

std::string Candidates::signature() const {
  return concat(detail::name_of(target_.precision), " ", detail::signatures_of(steps()).front());
}

int Candidates::bits() const { return detail::ceil_log2(detail::points_of(step_)); }

detail::Method Candidates::usual() const {
  const detail::Expected<detail::Schedule> schedule = detail::schedule_of(steps(), target_);
  if (schedule) return detail::method_of(*schedule);
  throw Unsupported(concat(detail::points_of(step_), " points of ", signature(), " do not fit ", target_.limits.name,
                           ": ", schedule.refusal().reason));
}

std::vector<detail::Method> Candidates::around(const detail::Method& method, Knob knob) const {
  std::vector<detail::Method> all;
  if (detail::is_power_of_two(step_.algorithm.transformed)) {
    all = knob == Knob::layout ? layouts(step_, rules()) : variations(method, knob, rules());
  } else {
    for (auto& priced : detail::methods_around(steps(), method, knob, target_)) all.push_back(std::move(priced.method));
  }
  if (one_pass_) std::erase_if(all, [](const detail::Method& other) { return lengths_of(other).size() > 1; });
  all.insert(all.begin(), method);
  std::vector<detail::Method> kept;
  std::set<std::string> seen;
  for (const detail::Method& candidate : all) {
    // What is measured must be what a file can say.
    const detail::Method written = detail::parse_method(detail::to_text(candidate));
    const detail::Expected<detail::Schedule> planned = detail::schedule_by(steps(), written, target_);
    if (planned && kept.size() < kMostCandidates && seen.insert(launches_of(*planned)).second) kept.push_back(written);
  }
  return kept;
}

}  // namespace texfft::perf
