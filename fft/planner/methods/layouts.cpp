#include <texfft/fft/planner/methods/layouts.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/planner/methods/radices.hpp>
#include <texfft/fft/planner/methods/rules.hpp>

namespace texfft::detail {
namespace {

/// A shorter axis is never worth a second pass.
constexpr Index kShortestSplit = 256;
constexpr std::size_t kMostJoinedAxes = 3;
constexpr Index kWidestStrip = 1024;

void add_splits(Index rest, int passes, const Shape& factors, Shape& chosen, std::vector<Shape>& splits) {
  if (passes == 0 && rest == 1) splits.push_back(chosen);
  if (passes == 0 || static_cast<double>(rest) > std::pow(static_cast<double>(factors.back()), passes)) return;
  for (const Index factor : factors) {
    if (rest % factor != 0 || (!chosen.empty() && factor > chosen.back())) continue;
    chosen.push_back(factor);
    add_splits(rest / factor, passes - 1, factors, chosen, splits);
    chosen.pop_back();
  }
}

/// The `count` best ways to write `length` as so many factors, the largest first: few runs, and then even lengths.
std::vector<Shape> best_splits(Index length, int passes, Index longest, std::size_t count) {
  Shape factors = divisors(length);
  std::erase_if(factors, [&](Index factor) { return factor < 2 || factor > longest; });
  std::vector<Shape> splits;
  Shape chosen;
  if (!factors.empty()) add_splits(length, passes, factors, chosen, splits);

  std::map<Index, int> runs;
  std::vector<std::pair<double, Shape>> ranked;
  for (const Shape& split : splits) {
    double rank = std::log2(static_cast<double>(split.front()) / static_cast<double>(split.back())) / 3;
    for (const Index factor : split) {
      if (!runs.contains(factor)) runs[factor] = fewest_runs(factor);
      rank += runs[factor] + (factor % 4 == 0 || length % 2 != 0 ? 0 : 0.25);  // whole sectors
    }
    ranked.emplace_back(rank, split);
  }
  std::ranges::sort(ranked);
  splits.clear();
  for (std::size_t i = 0; i < std::min(count, ranked.size()); ++i) splits.push_back(ranked[i].second);
  return splits;
}

/// Each pass joins the last leg, or starts a leg, or if they may be `apart` starts a launch.
void add_cuts(const Shape& lengths, bool apart, std::vector<Method>& layouts) {
  std::vector<Method> methods = {{{.legs = in_one_leg({lengths[0]})}}};
  for (std::size_t i = 1; i < lengths.size(); ++i) {
    std::vector<Method> longer;
    for (const Method& method : methods) {
      if (apart) longer.emplace_back(method).push_back({.legs = in_one_leg({lengths[i]})});
      if (apart && method.back().lengths().size() > 1) continue;  // at most two passes of an axis share a launch
      longer.emplace_back(method).back().legs.back().push_back({lengths[i]});
      longer.emplace_back(method).back().legs.push_back({PassMethod{lengths[i]}});
    }
    methods = std::move(longer);
  }
  layouts.insert(layouts.end(), methods.begin(), methods.end());
}

}  // namespace

std::vector<Method> layouts_of(StepRange steps, const Target& target) {
  const Index room = target.limits.shared_bytes_per_block / target.point_bytes();
  Shape lengths;
  for (const Step& step : steps) lengths.push_back(step.algorithm.transformed);
  std::vector<Method> layouts;
  if (std::ranges::max(lengths) <= room && std::ranges::min(lengths) > 1 && lengths.size() <= kMostJoinedAxes)
    add_cuts(lengths, false, layouts);
  if (steps.size() > 1 || lengths[0] < kShortestSplit || needs_single_pass(steps[0])) return layouts;

  // The fewest passes whose tiles are two sectors wide, and one more where those would be long.
  const Index longest = room / Rules{target}.points_in(Rules::kNarrowestColumnBytes);
  bool enough = false;
  for (int passes = 2; !enough; ++passes) {
    std::vector<Shape> splits = best_splits(lengths[0], passes, longest, passes == 2 ? 4 : passes == 3 ? 8 : 2);
    enough = (!splits.empty() && splits[0][0] <= longest / 6) || passes > kMaxStages;
    for (Shape& split : splits) {
      add_cuts(split, true, layouts);
      std::ranges::reverse(split);
      if (split.front() != split.back()) add_cuts(split, true, layouts);
    }
  }
  return layouts;
}

std::vector<int> strips_of(Index columns, const Target& target) {
  Shape widths = divisors(columns);
  std::erase_if(widths, [](Index width) { return width > kWidestStrip; });
  std::vector<int> strips;
  for (const Index bytes : {2 * kSectorBytes, kCacheLineBytes, 2 * kCacheLineBytes}) {
    const auto distance = [&](Index width) {
      const Index own = width * target.point_bytes();
      return std::abs(std::log2(static_cast<double>(own) / static_cast<double>(bytes))) +
             (own % kSectorBytes == 0 ? 0 : 0.75);
    };
    const Index width = std::ranges::min(widths, {}, distance);
    // A strip as wide as the array is no strip.
    const auto strip = static_cast<int>(std::max(width * target.point_bytes(), width == columns ? kCacheLineBytes : 0));
    if (std::ranges::count(strips, strip) == 0) strips.push_back(strip);
  }
  return strips;
}

}  // namespace texfft::detail
