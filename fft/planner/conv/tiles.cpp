#include <texfft/fft/planner/conv/tiles.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/rules.hpp>

namespace texfft::detail {

Shape Tiles::lengths() const {
  Shape all(axes.size());
  std::ranges::transform(axes, all.begin(), &AxisTiles::length);
  return all;
}

Index Tiles::tile_points() const { return product_of(lengths()); }

bool Tiles::is_binary() const { return is_power_of_two(tile_points()); }

Shape split_of(const Tiles& tiles, const Target& target) {
  const Rules rules = {target, tiles.points()};
  Shape digits;
  for (const AxisTiles& axis : tiles.axes) {
    const Index power = ceil_power_of_two(axis.length);
    Shape own = rules.split_for_round_trip(power, &axis == &tiles.axes.back() ? Access::rows : Access::columns);
    own.front() = own.front() * axis.length / power;
    digits.insert(digits.end(), own.begin(), own.end());
  }
  return digits;
}

Index most_workspace_points(const Target& target) { return Rules{target}.points_in(48 * target.limits.l2_bytes); }

bool may_run_apart(const Tiles& tiles, const Target& target) { return tiles.points() <= most_workspace_points(target); }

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

bool is_modelled(const Tiles& tiles, const Target& target) {
  if (!target.only_binary.empty()) return false;
  const Meeting meeting = meeting_of(tiles, target);
  const bool signal = tiles.axes.size() == 1;
  if (signal && meeting == Meeting::block && tiles.filters == 1) return !tiles.is_binary();
  if (!may_run_apart(tiles, target)) return false;
  if (!tiles.is_binary()) return signal || meeting >= Meeting::planes;
  if (signal || tiles.filters > 1) return false;
  // Five passes through a ring that outgrows L2 measured 45% slower.
  return meeting == Meeting::memory && !Rules{target}.stays_in_l2(tiles.tile_points() * target.point_bytes()) &&
         split_of(tiles, target).size() > 2;
}

std::string signature_of(const Tiles& tiles) {
  return concat(tiles.filters > 1 ? "bank " : "conv ", join_texts(tiles.lengths(), length_text, "x"));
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
