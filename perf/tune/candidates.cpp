#include <texfft/perf/tune/candidates.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/fft/planner/methods/source_tuning.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/planner/routine.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/perf/contenders/library.hpp>

namespace texfft::perf {
namespace {

using detail::concat;
using detail::LaunchMethod;
using detail::Method;

constexpr Index kLeastLength = 4;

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
  if (std::ranges::min(subject.shape) >= kLeastLength) return;
  throw InvalidArgument(concat(describe(subject), ": tuning takes axes of at least ", kLeastLength, " points"));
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
      if (subject.shape.size() > 1 && (on_chip || !selection.twiddles.empty()))
        throw InvalidArgument(concat(describe(subject), ": twiddle sources and the on-chip regime take one axis"));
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

Candidates::Candidates(const Case& subject, const detail::Limits& limits, const std::string& twiddles, Scope scope)
    : target_(
          detail::target_for(subject.precision, twiddles.empty() ? Options() : Options{.twiddles = twiddles}, limits)),
      scope_(std::move(scope)),
      all_(decompose(detail::graph_of(scope_.layout.value_or(problem_of(subject))), target_.radices())),
      one_pass_(subject.regime == Regime::on_chip) {}

detail::StepRange Candidates::steps_of(const Scope& scope) const {
  return detail::StepRange(all_.steps).subspan(scope.first, scope.steps);
}

std::vector<Scope> Candidates::scopes() const {
  const detail::Method whole = detail::method_of(detail::plan_transform(all_, target_));
  const auto is_planned = [&](const Scope& scope) {
    const detail::Expected<detail::Schedule> own = detail::schedule_of(steps_of(scope), target_);
    return own && !std::ranges::search(whole, detail::method_of(*own)).empty();
  };
  std::vector<Scope> scopes;
  for (Scope scope = {scope_.layout}; scope.first < all_.steps.size(); scope.first += scope.steps) {
    scope.steps = all_.steps.size() - scope.first;
    while (scope.steps > 1 && !is_planned(scope)) --scope.steps;
    if (scope.steps > 1 || all_.steps[scope.first].length >= kLeastLength) scopes.push_back(scope);
  }
  return scopes;
}

std::string Candidates::signature() const {
  return concat(detail::name_of(target_.precision), " ", detail::signatures_of(steps()).front());
}

int Candidates::bits() const { return detail::ceil_log2(detail::points_of(steps().front())); }

bool Candidates::streams(int bits) const {
  const double points = std::ldexp(detail::points_of(steps().front()), bits - this->bits());
  return detail::Rules{target_, static_cast<Index>(points)}.streams();
}

detail::Method Candidates::usual() const {
  if (one_pass_) return detail::method_of(plan_on_chip(all_, target_));
  const detail::Expected<detail::Schedule> schedule = detail::schedule_of(steps(), target_);
  if (schedule) return detail::method_of(*schedule);
  throw Unsupported(concat(detail::points_of(steps().front()), " points of ", signature(), " do not fit ",
                           target_.limits.name, ": ", schedule.refusal().reason));
}

std::vector<detail::Method> Candidates::around(const detail::Method& method, Knob knob) const {
  std::vector<detail::Method> all;
  for (auto& priced : detail::methods_around(steps(), method, knob, target_)) all.push_back(std::move(priced.method));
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
