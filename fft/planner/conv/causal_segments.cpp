#include <texfft/fft/planner/conv/causal_segments.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/rules.hpp>

namespace texfft::detail {
namespace {

constexpr Index kFewestPoints = 16;
/// A segment's samples are counted in 32 bits, and its twist reads two stages beyond its own.
constexpr Index kMostPoints = kMaxLength / 4;

/// Returns nothing if the filter does not fit.
std::optional<Segments> cut(const CausalProblem& problem, Index points) {
  Segments segments = {.points = points, .step = problem.length, .channels = problem.channels};
  // If a whole row fits, what wraps round is zeros.
  if (problem.length + problem.taps - 1 > 2 * points) {
    segments.lead = round_up(problem.taps - 1, std::clamp<Index>(points / 32, 1, 32));
    segments.step = 2 * points - segments.lead;
    if (segments.step <= 0) return {};
    segments.per_row = ceil_div(problem.length, segments.step);
  }
  segments.per_channel = problem.batch * segments.per_row;
  if (segments.per_channel > kMostTiles) return {};
  return segments;
}

/// Segments that the twiddle source can serve come before all that it cannot. The rest is relative time: arithmetic
/// grows with the stages, and passes that meet outside a block take twice as long.
std::pair<bool, double> cost(const CausalProblem& problem, const Segments& segments, const Target& target) {
  const Index in_a_block = problem.is_forward() ? Rules{target, 0}.largest_tile() : longest_line(target);
  // Under 256 points a segment has too few threads to read its row in whole sectors.
  const double of_a_point = segments.points > in_a_block ? 30 : segments.points < 256 ? 15 : ceil_log2(segments.points);
  // The filter is half a round trip.
  const auto points = (static_cast<double>(segments.per_channel) + 0.5) * static_cast<double>(segments.points);
  return {segments.tiles().table_stages > target.twiddle_stages, points * of_a_point};
}

}  // namespace

Tiles Segments::tiles() const {
  return {.axes = {{points, lead, step, per_row}},
          .count = channels * per_channel,
          .table_stages = ceil_log2(points) + kTwistStages};
}

Index longest_line(const Target& target) {
  Index points = Rules{target, 0}.largest_tile() / 2;
  while (points * target.point_bytes() * 25 / 8 > target.limits.shared_bytes_per_block) points /= 2;
  return points;
}

std::vector<Method> tuned_tiles(const CausalProblem& problem, const Target& target) {
  return target.tuned({concat("causal tile ", problem.taps)}, problem.batch * problem.channels * problem.length);
}

Segments choose_segments(const CausalProblem& problem, const Target& target) {
  for (const Method& method : tuned_tiles(problem, target)) {
    const Index points = lengths_of(method).front();
    const bool allowed = points >= kFewestPoints && points <= kMostPoints && is_power_of_two(points);
    if (const std::optional<Segments> segments = allowed ? cut(problem, points) : std::nullopt) return *segments;
    target.skip(method, {"the filter does not fit such segments, or they cannot run"});
  }
  std::optional<Segments> best;
  for (Index points = kFewestPoints; points <= kMostPoints; points *= 2) {
    const std::optional<Segments> segments = cut(problem, points);
    if (segments && (!best || cost(problem, *segments, target) < cost(problem, *best, target))) best = segments;
  }
  if (!best) {
    throw Unsupported(concat("a causal convolution of ", problem.batch, " rows of ", problem.length, " samples with ",
                             problem.taps, " taps needs segments of over 2^", ceil_log2(kMostPoints),
                             " points, or 2^31 of them"));
  }
  return *best;
}

Foreign causal_policy(std::string_view name, const CausalProblem& problem, const Segments& segments) {
  Shape arguments = {segments.points, problem.length <= segments.points ? 1 : 2};
  for (const std::optional<ElementFormat>& format : problem.formats) {
    arguments.push_back(format ? static_cast<int>(*format) : kAbsent);
  }
  return {name, "Causal", arguments};
}

Foreign transfer_of(CausalArray array, const CausalProblem& problem, const Segments& segments) {
  const auto name = [&] {
    if (array == CausalArray::signal) return "SegmentsOf<CausalArray::signal>::Load";
    if (array == CausalArray::filter) return "SegmentsOf<CausalArray::filter>::Load";
    if (array == CausalArray::output_gradient) return "SegmentsOf<CausalArray::output_gradient>::Load";
    if (array == CausalArray::output) return "SegmentsOf<CausalArray::output>::Store";
    if (array == CausalArray::signal_gradient) return "SegmentsOf<CausalArray::signal_gradient>::Store";
    return "SegmentsOf<CausalArray::filter_gradient>::Store";
  };
  return causal_policy(name(), problem, segments);
}

}  // namespace texfft::detail
