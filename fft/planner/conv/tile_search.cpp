#include <texfft/fft/planner/conv/tile_search.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include <texfft/core/error.hpp>
#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph/layout.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft::detail {
namespace {

constexpr Index kShortestAxis = 16;
/// A length is a power of two, or so many sixteenths of one. Few lengths mean few kernels.
constexpr std::array<Index, 4> kSixteenths = {9, 10, 12, 14};
/// From here on, those sixteenths fill whole sectors.
constexpr Index kShortestSmoothPower = 64;
/// What a point of a smooth segment costs, over one of the next power of two.
constexpr double kSmoothSegmentCost = 1.15;

/// Whether a tile holds two samples a point along this convolved axis.
bool is_halved(const Geometry& geometry, std::size_t axis) {
  return geometry.type.domain == Domain::real && axis + 1 == geometry.convolved.size();
}

/// Returns nothing if the filter does not fit.
std::optional<AxisTiles> cut_axis(const Geometry& geometry, std::size_t index, Index length) {
  const ConvAxis& axis = geometry.convolved[index];
  const Index samples = is_halved(geometry, index) ? 2 * length : length;
  // Long segments start their outputs on a cache line. A small tile cannot spare the points.
  const Index aligned = std::clamp<Index>(std::bit_floor(static_cast<std::size_t>(samples)) / 64, 1, 32);
  const Index lead = lead_of(axis, geometry.border, samples, !is_halved(geometry, index), aligned);
  if (lead >= samples) return {};
  return AxisTiles{length, lead, samples - lead, ceil_div(axis.output, samples - lead)};
}

/// Returns nothing if the filter does not fit such tiles, or they are past a limit.
std::optional<Tiles> cut(const Geometry& geometry, const Shape& lengths) {
  if (lengths.size() != geometry.convolved.size()) return {};
  Tiles tiles;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (!is_smooth(lengths[i], kLargestPrime) || lengths[i] > kMaxLength / tiles.tile_points()) return {};
    const std::optional<AxisTiles> axis = cut_axis(geometry, i, lengths[i]);
    const int stages = ceil_log2(lengths[i]) + (is_halved(geometry, i) ? kTwistStages : 0);
    if (!axis || stages > kMaxStages) return {};
    tiles.table_stages = std::max(tiles.table_stages, is_power_of_two(lengths[i]) ? stages : 1);
    tiles.axes.push_back(*axis);
    tiles.count *= tiles.axes.back().count;
  }
  for (const ConvAxis& axis : geometry.batch) (is_bank(axis) ? tiles.filters : tiles.count) *= axis.output;
  if (tiles.count > kMostTiles / tiles.filters) return {};
  return tiles;
}

bool can_run(const Tiles& tiles, const Target& target) { return tiles.is_binary() || is_modelled(tiles, target); }

/// Of a tile within a block, over one with long rows.
double shape_penalty(const Tiles& tiles, const Rules& rules) {
  const bool narrow_rows = tiles.axes.back().length < (tiles.axes.size() > 1 ? 32 : 256);
  if (tiles.axes.size() < 3) return narrow_rows ? 1.5 : 1;
  // A thread's points lie along the slowest axis, and a large tile wants it to hold 32.
  const bool few_points = tiles.axes.front().length < 32 && 2 * tiles.tile_points() >= rules.largest_tile();
  return (narrow_rows ? 1.08 : 1) * (few_points ? 1.2 : 1);
}

/// As `cost_of_a_point`, for tiles whose launches the cost model shapes.
double cost_of_a_modelled_point(const Tiles& tiles, const Target& target) {
  if (meeting_of(tiles, target) == Meeting::planes) {
    const bool crowded = 2 * (tiles.tile_points() / tiles.axes.front().length) > Rules{target}.largest_tile();
    return crowded ? 2.7 : 2.45;
  }
  return split_of(tiles, target).size() == 2 ? 2.7 : 3.0;
}

/// In milliseconds for each GiB of tiles, as measured on an H100. Only the ratios matter.
double cost_of_a_point(const Tiles& tiles, const Target& target) {
  const int stages = ceil_log2(tiles.tile_points());
  const Rules rules = {target, tiles.points()};
  const Meeting meeting = meeting_of(tiles, target);
  if (is_modelled(tiles, target) && tiles.axes.size() > 1) return cost_of_a_modelled_point(tiles, target);
  if (meeting == Meeting::cluster) return 0.105 * stages;
  // The first and the last pass are slower where they are long, and the planes where they fill a multiprocessor.
  if (meeting == Meeting::planes) {
    const Index slowest = tiles.axes.front().length;
    const bool crowded = tiles.tile_points() / slowest == rules.largest_tile();
    return 1.9 * (slowest > 128 ? 1.1 : 1) * (crowded ? 1.06 : 1) * (tiles.axes.back().length < 32 ? 1.15 : 1);
  }
  if (meeting == Meeting::memory) {
    // The ring holds several tiles, and slows as it spills out of L2.
    const Index tile_bytes = target.point_bytes() * tiles.tile_points();
    double pass = 0.5;
    for (const Index held : {8, 4, 2}) pass += rules.stays_in_l2(held * tile_bytes) ? 0 : 0.13;
    return pass * static_cast<double>(2 * split_of(tiles, target).size() - 1);
  }
  // Arithmetic grows with the stages, until so few blocks are resident that they no longer hide each other's waits.
  constexpr std::array kCrowding = {1.3, 1.15, 1.05, 1.0};
  const double crowding = kCrowding[std::min(ceil_log2(rules.largest_tile()) - stages, 3)];
  return 0.052 * std::max(stages, 11) * crowding * shape_penalty(tiles, rules);
}

/// Tiles that the twiddle source can serve come before all that it cannot.
std::pair<bool, double> cost(const Tiles& tiles, const Target& target) {
  // A block's tile takes as long alone as with every multiprocessor busy.
  const Index block_points = std::min(ceil_power_of_two(tiles.tile_points()), Rules{target, 0}.largest_tile());
  const Index points = std::max(tiles.points(), target.limits.multiprocessors * block_points);
  // Passes that meet in memory leave the chip part idle as they start and end.
  const Index idle =
      meeting_of(tiles, target) >= Meeting::planes ? target.limits.l2_bytes / 3 / target.point_bytes() : 0;
  // A tile that saves overlap by being large also makes the filter's transform dear, and some callers need that each
  // time.
  const Index filter = is_modelled(tiles, target) ? tiles.tile_points() / 4 : 0;
  // A ring holds a tile for each pass, and only a great gain is worth one beyond the workspace's bound.
  const bool huge_ring = std::min(tiles.points(), 5 * tiles.tile_points()) > most_workspace_points(target);
  const double smooth = tiles.axes.size() == 1 && !tiles.is_binary() ? kSmoothSegmentCost : 1;
  return {tiles.table_stages > target.twiddle_stages,
          static_cast<double>(points + idle + filter) * cost_of_a_point(tiles, target) * smooth * (huge_ring ? 2 : 1)};
}

/// The lengths to try along an axis, from the filter's own to one that holds the whole output. They include
/// the shortest for each number of tiles.
Shape lengths_along(const Geometry& geometry, std::size_t index) {
  const ConvAxis& axis = geometry.convolved[index];
  const int samples_in_a_point = is_halved(geometry, index) ? 2 : 1;
  const Index least = std::max(ceil_power_of_two(axis.filter) / samples_in_a_point, kShortestAxis);
  const Index most = std::max(ceil_power_of_two(axis.output + axis.filter + 32) / samples_in_a_point, least);
  Shape lengths;
  Index fewest = kMostTiles;
  const auto saves_a_tile = [&](Index length) {
    const std::optional<AxisTiles> tiles = cut_axis(geometry, index, length);
    return tiles && tiles->count < std::exchange(fewest, tiles->count);
  };
  for (Index power = least; power <= std::min(most, kMaxLength); power *= 2) {
    for (const Index sixteenths : kSixteenths) {
      const Index length = power / 16 * sixteenths;
      if (power >= kShortestSmoothPower && saves_a_tile(length)) lengths.push_back(length);
    }
    saves_a_tile(power);
    lengths.push_back(power);
  }
  return lengths;
}

/// Among all combinations of each axis's lengths.
std::optional<Tiles> cheapest_tiles(const Geometry& geometry, const Target& target) {
  std::vector<Shape> choices;
  std::size_t combinations = 1;
  for (std::size_t i = 0; i < geometry.convolved.size(); ++i)
    combinations *= choices.emplace_back(lengths_along(geometry, i)).size();
  Shape lengths(choices.size());
  std::optional<Tiles> best;
  std::pair<bool, double> least;
  for (std::size_t number = 0; number < combinations; ++number) {
    for (std::size_t i = choices.size(), rest = number; i-- > 0; rest /= choices[i].size())
      lengths[i] = choices[i][rest % choices[i].size()];
    const std::optional<Tiles> tiles = cut(geometry, lengths);
    if (!tiles || !can_run(*tiles, target)) continue;
    const auto own = cost(*tiles, target);
    if (!best || own < least) std::tie(best, least) = std::tie(tiles, own);
  }
  return best;
}

}  // namespace

std::vector<Method> tuned_tiles(const Geometry& geometry, const Target& target) {
  return target.tuned({concat("tile ", join(geometry.taps(), "x"))}, element_count(geometry.output_shape));
}

Tiles choose_tiles(const Geometry& geometry, const Target& target) {
  for (const Method& method : tuned_tiles(geometry, target)) {
    const std::optional<Tiles> tiles = cut(geometry, lengths_of(method));
    if (tiles && can_run(*tiles, target)) return *tiles;
    target.skip(method, {"the filter does not fit such tiles, or they cannot run"});
  }
  const std::optional<Tiles> best = cheapest_tiles(geometry, target);
  if (!best)
    throw Unsupported(
        concat("a filter of ", shape_text(geometry.taps()), " taps needs a tile of over 2^", kMaxStages, " points"));
  return *best;
}

}  // namespace texfft::detail
