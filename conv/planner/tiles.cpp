#include <texfft/conv/planner/tiles.hpp>

#include <algorithm>
#include <array>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/layout.hpp>
#include <texfft/fft/planner/rules.hpp>
#include <texfft/fft/steps.hpp>

namespace texfft::detail {
namespace {

constexpr Index kShortestAxis = 16;

/// Whether a tile holds two samples a point along this convolved axis.
bool is_halved(const Geometry& geometry, std::size_t axis) {
  return geometry.type.domain == Domain::real && axis + 1 == geometry.convolved.size();
}

/// Returns nothing if the filter does not fit such tiles, or they are past a limit.
std::optional<Tiles> cut(const Geometry& geometry, const Shape& lengths) {
  if (lengths.size() != geometry.convolved.size()) return {};
  Tiles tiles;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (!is_power_of_two(lengths[i]) || lengths[i] > kMaxLength / tiles.tile_points()) return {};
    const ConvAxis& axis = geometry.convolved[i];
    const int halves = is_halved(geometry, i) ? 1 : 0;
    const Index length = lengths[i] << halves;
    // Long segments start their outputs on a cache line. A small tile cannot spare the points.
    const Index lead = round_up(axis.filter - 1, std::clamp<Index>(length / 64, 1, 32));
    tiles.table_stages = std::max(tiles.table_stages, ceil_log2(lengths[i]) + halves * kTwistStages);
    if (lead >= length || tiles.table_stages > kMaxStages) return {};
    tiles.axes.push_back({lengths[i], lead, length - lead, ceil_div(axis.output, length - lead)});
    tiles.count *= tiles.axes.back().count;
  }
  for (const ConvAxis& axis : geometry.batch) (is_bank(axis) ? tiles.filters : tiles.count) *= axis.output;
  if (tiles.count > kMostTiles / tiles.filters) return {};
  return tiles;
}

/// Of a tile within a block, over one with long rows.
double shape_penalty(const Tiles& tiles, const Rules& rules) {
  const bool narrow_rows = tiles.axes.back().length < (tiles.axes.size() > 1 ? 32 : 256);
  if (tiles.axes.size() < 3) return narrow_rows ? 1.5 : 1;
  // A thread's points lie along the slowest axis, and a large tile wants it to hold 32.
  const bool few_points = tiles.axes.front().length < 32 && 2 * tiles.tile_points() >= rules.largest_tile();
  return 1.25 * (narrow_rows ? 1.08 : 1) * (few_points ? 1.2 : 1);
}

/// In milliseconds for each GiB of tiles, as measured on an H100. Only the ratios matter.
double cost_of_a_point(const Tiles& tiles, const Target& target) {
  const int stages = ceil_log2(tiles.tile_points());
  const Rules rules = {target, tiles.points()};
  const Meeting meeting = meeting_of(tiles, target);
  if (meeting == Meeting::cluster) return 0.105 * stages;
  // The first and the last pass are slower where they are long, and the planes where they fill a multiprocessor.
  if (meeting == Meeting::planes) {
    const Index slowest = tiles.axes.front().length;
    const bool crowded = tiles.tile_points() / slowest == rules.largest_tile();
    return 1.9 * (slowest > 128 ? 1.1 : 1) * (crowded ? 1.06 : 1) * (tiles.axes.back().length < 32 ? 1.15 : 1);
  }
  if (meeting == Meeting::memory) {
    std::size_t digits = 0;
    for (const AxisTiles& axis : tiles.axes) {
      digits +=
          rules.split_for_round_trip(axis.length, &axis == &tiles.axes.back() ? Access::rows : Access::columns).size();
    }
    // The ring holds several tiles, and slows as it spills out of L2.
    const Index tile_bytes = target.point_bytes() * tiles.tile_points();
    double pass = 0.5;
    for (const Index held : {8, 4, 2}) pass += rules.stays_in_l2(held * tile_bytes) ? 0 : 0.13;
    return pass * static_cast<double>(2 * digits - 1);
  }
  // Arithmetic grows with the stages, until so few blocks are resident that they no longer hide each other's waits.
  constexpr std::array kCrowding = {1.3, 1.15, 1.05, 1.0};
  const double crowding = kCrowding[std::min(ceil_log2(rules.largest_tile()) - stages, 3)];
  return 0.052 * std::max(stages, 11) * crowding * shape_penalty(tiles, rules);
}

/// Tiles that the twiddle source can serve come before all that it cannot.
std::pair<bool, double> cost(const Tiles& tiles, const Target& target) {
  // A block's tile takes as long alone as with every multiprocessor busy.
  const Index block_points = std::min(tiles.tile_points(), Rules{target, 0}.largest_tile());
  const Index points = std::max(tiles.points(), target.limits.multiprocessors * block_points);
  // Passes that meet in memory leave the chip part idle as they start and end.
  const Index idle =
      meeting_of(tiles, target) >= Meeting::planes ? target.limits.l2_bytes / 3 / target.point_bytes() : 0;
  return {tiles.table_stages > target.twiddle_stages,
          static_cast<double>(points + idle) * cost_of_a_point(tiles, target)};
}

/// Tries every length of the axes after those in `lengths`, from the filter's own to one that holds the whole output.
void search(const Geometry& geometry, const Target& target, Shape& lengths, std::optional<Tiles>& best) {
  if (lengths.size() == geometry.convolved.size()) {
    const std::optional<Tiles> tiles = cut(geometry, lengths);
    if (tiles && (!best || cost(*tiles, target) < cost(*best, target))) best = tiles;
    return;
  }
  const ConvAxis& axis = geometry.convolved[lengths.size()];
  const int samples_in_a_point = is_halved(geometry, lengths.size()) ? 2 : 1;
  const Index least = std::max(ceil_power_of_two(axis.filter) / samples_in_a_point, kShortestAxis);
  const Index most = std::max(ceil_power_of_two(axis.output + axis.filter + 32) / samples_in_a_point, least);
  for (Index length = least; length <= std::min(most, kMaxLength); length *= 2) {
    lengths.push_back(length);
    search(geometry, target, lengths, best);
    lengths.pop_back();
  }
}

}  // namespace

Shape Tiles::lengths() const {
  Shape all(axes.size());
  std::ranges::transform(axes, all.begin(), &AxisTiles::length);
  return all;
}

Index Tiles::tile_points() const { return product_of(lengths()); }

Meeting meeting_of(const Tiles& tiles, const Target& target) {
  const Rules rules = {target, 0};
  if (tiles.tile_points() <= rules.largest_tile()) return Meeting::block;
  const Shape lengths = tiles.lengths();
  if (lengths.size() == 3 && tiles.filters == 1 && lengths[1] * lengths[2] <= rules.largest_tile() &&
      lengths[0] < rules.longest_pass(Access::columns)) {
    return Meeting::planes;
  }
  // A cluster's blocks each need whole lines, several of them side by side. The lines of a volume are so short that its
  // handovers measured twice as slow as passes through memory.
  const bool lines_fit =
      tiles.axes.size() == 1 || (tiles.axes.size() == 2 && 8 * std::ranges::max(lengths) <= rules.cluster_tile());
  return rules.fits_a_cluster(tiles.tile_points()) && lines_fit && tiles.filters == 1 ? Meeting::cluster
                                                                                      : Meeting::memory;
}

Tiles choose_tiles(const Geometry& geometry, const Target& target) {
  Shape taps;
  for (const ConvAxis& axis : geometry.convolved) taps.push_back(axis.filter);
  const Index outputs = element_count(geometry.output_shape);
  for (const Method& method : target.tuned({concat("tile ", join(taps, "x"))}, outputs)) {
    if (const std::optional<Tiles> tiles = cut(geometry, lengths_of(method))) return *tiles;
  }
  Shape lengths;
  std::optional<Tiles> best;
  search(geometry, target, lengths, best);
  if (!best)
    throw Unsupported(concat("a filter of ", shape_text(taps), " taps needs a tile of over 2^", kMaxStages, " points"));
  return *best;
}

std::string signature_of(const Tiles& tiles) {
  std::vector<std::string> lengths;
  std::ranges::transform(tiles.lengths(), std::back_inserter(lengths), length_text);
  return concat(tiles.filters > 1 ? "bank " : "conv ", join(lengths, "x"));
}

std::string describe_tiles(const Tiles& tiles, Domain domain) {
  Shape lengths;
  Shape steps;
  for (const AxisTiles& axis : tiles.axes) {
    lengths.push_back(axis.lead + axis.step);
    steps.push_back(axis.step);
  }
  return concat("overlap-save: ", tiles.count, lengths.size() == 1 ? " segments of " : " tiles of ",
                join(lengths, " x "), " samples, of which ", join(steps, " x "), " are kept",
                domain == Domain::real ? "; each is transformed as half as many complex points" : "",
                tiles.filters > 1 ? concat("; each is transformed once for ", tiles.filters, " filters") : "", "\n");
}

}  // namespace texfft::detail
