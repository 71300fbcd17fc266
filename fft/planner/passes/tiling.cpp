#include <texfft/fft/planner/passes/tiling.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/lut/device/root_table.cuh>

namespace texfft::detail {
namespace {

/// A thread that held more would keep its points in local memory, and take long to compile.
constexpr int kMostHeldPoints = 4 * kLargestRadix;

/// A handover replaces only a plain store and load of the same points, and a line's mirror image must lie in the leg.
bool can_hand_over(const Pass& from, const Pass& to, const Digits& own) {
  const auto is_plain = [](const std::optional<Transfer>& end) {
    return !end || (end->format == Format::points && end->adaptors.empty());
  };
  return from.extents_after() == to.extents && from.digit != to.digit && is_plain(from.store) && is_plain(to.load) &&
         std::ranges::all_of(to.mirrored_digits(), [&](int digit) { return contains(own, digit); });
}

/// Passes may have an array in common although their points differ: the reals of two cosine or sine transforms, or the
/// half spectrum between a real transform and a complex one.
bool can_meet_in_array(const Pass& from, const Pass& to) {
  if (!from.store || !to.load || from.store->bound || to.load->bound) return false;
  const bool reals = from.store->trigonometry() != nullptr && to.load->trigonometry() != nullptr;
  return reals || (from.store->adaptors.empty() && to.load->adaptors.empty());
}

/// Moves what passes from one to the next into an array of the block's `sets` units. Its rows have an odd length, which
/// keeps the threads of neighbouring lines off each other's banks.
void meet_in_array(TiledPass& from, TiledPass& to, const Digits& own, Index sets, Leg& leg) {
  if (!from.store || !to.load) return;
  Values extents = from.extents;
  extents[from.digit] = to.extents[from.digit];
  const Digits digits = sorted_by(own, from.store->location.distances());
  extents[digits.front()].n |= 1;
  const Index elements = product_of(extents, digits);
  const auto move = [&](Transfer& end, int digit) {
    end.slot = Slot::on_chip;
    end.location = {dense_weights(extents, digits), end.location.position, {}, {}, sets, elements};
    end.location.stride = std::exchange(end.location.offset[digit], {});
  };
  move(*from.store, from.digit);
  move(*to.load, to.digit);
  const Index element_bytes = from.tile.point_bytes / (from.store->trigonometry() != nullptr ? 2 : 1);
  leg.array_bytes = std::max(leg.array_bytes, sets * elements * element_bytes);
}

/// Any `leading` digit, mirrored digits, then the leg's own, then the rest of the unit in an order
/// that all the leg's passes share.
Digits line_digits(const Unit& unit, const Pass& pass, const Pass& first, const Digits& own,
                   std::optional<int> leading) {
  Digits digits = pass.mirrored_digits();
  if (leading) digits.insert(digits.begin(), *leading);
  const auto add = [&](const Digits& more, const Pass& judge) {
    for (const int digit : sorted_by(more, unit.line_distances(judge))) {
      if (digit != pass.digit && !contains(digits, digit)) digits.push_back(digit);
    }
  };
  add(own, pass);
  add(unit.inner, first);
  return digits;
}

/// The digit that a leg stores across, if it loads along its passes' own. Every pass then takes that as its fastest, or
/// each point that it hands over would be a store of its own, which measured twice as slow.
std::optional<int> transposed_digit(const Unit& unit, std::span<const Pass> passes) {
  const auto is_transformed = [&](int digit) { return std::ranges::count(passes, digit, &Pass::digit) > 0; };
  const Pass& last = passes.back();
  const int stored = unit.fastest_at(last, last.store);
  const bool transposes = passes.size() > 1 && last.mirrored_digits().empty() && !is_transformed(stored) &&
                          is_transformed(unit.fastest_at(passes.front(), passes.front().load));
  return transposes ? std::optional(stored) : std::nullopt;
}

/// `own_lines` is how many lines the leg's own digits give the pass. A cluster pads them to whole tiles.
Expected<LineOrder> line_order(const TiledPass& pass, Index own_lines, int blocks, Index width) {
  const Index lines = pass.tile.lines / width;
  const Index columns = product_of(pass.extents, pass.mirrored_digits());
  if (columns == 1) {
    if (blocks > 1 && own_lines > blocks * lines) return Refusal{"a pass has too few lines for its cluster"};
    return blocks > 1 && own_lines < blocks * lines ? LineOrder{own_lines, blocks * lines} : LineOrder{};
  }
  if (columns % 2 != 0 && pass.store && pass.store->chirp_most > 0)
    return Refusal{"a chirp's mirrored lines must pair off"};
  const Index even = round_up(columns, 2);
  const Index band = std::min(even, lines) / 2;
  if (band == 0 || lines % (2 * band) != 0) return Refusal{"a tile would part a line from its mirror image"};
  const Index places = blocks > 1 && own_lines == columns ? blocks * lines : round_up(even, 2 * band);
  const bool fills_cluster = own_lines == columns ? places >= even : places == columns && own_lines == blocks * lines;
  if (blocks > 1 && !fills_cluster) return Refusal{"the mirrored lines do not fill the cluster"};
  return LineOrder{columns, places, band, width};
}

/// Threads follow memory at the ends of a leg. Within it they lie across the lines, but a cluster's senders follow the
/// receiver's lines, which makes their remote stores contiguous.
void orient_tiles(const Unit& unit, Leg& leg) {
  const auto order_at = [&](const Pass& pass, const std::optional<Transfer>& end) {
    return unit.fastest_at(pass, end) == pass.digit ? Order::along_line : Order::across_lines;
  };
  for (std::size_t i = 0; i < leg.passes.size(); ++i) {
    TiledPass& pass = leg.passes[i];
    const bool loads = i == 0 || leg.array_bytes > 0;
    pass.tile.in = loads ? order_at(pass, pass.load) : Order::across_lines;
    if (!loads) pass.load.reset();
    if (i + 1 == leg.passes.size() || leg.array_bytes > 0) {
      pass.tile.out = order_at(pass, pass.store);
    } else {
      const bool follows = leg.cluster_blocks > 1 && leg.passes[i + 1].line_digits.front() == pass.digit;
      pass.tile.out = follows ? Order::along_line : Order::across_lines;
      pass.store.reset();
    }
  }
}

/// Whether policies would get their points in another order than they expect. Only a uniform tile ends as it starts.
bool needs_uniform_tile(const Pass& pass) {
  const auto at_an_end = [](const std::optional<Transfer>& end) {
    return end && end->format == Format::foreign && end->foreign.needs_uniform_tile;
  };
  return at_an_end(pass.load) || at_an_end(pass.store) ||
         pass.count<Foreign>([](const Foreign& policy) { return policy.needs_uniform_tile; }) > 0;
}

/// Gives a line as many of its `most` threads as have butterflies.
Expected<TileShape> seated(TileShape tile, int most) {
  if (most == 0) return Refusal{"a tile has more lines than a block has threads"};
  for (int run = 0; run < tile.runs; ++run) tile.line_threads = std::max(tile.line_threads, tile.butterflies(run));
  tile.line_threads = std::min(tile.line_threads, most);
  for (int run = 0; run < tile.runs; ++run) {
    const bool in_threads = run == 0 || run != tile.rader_run;
    if (in_threads && tile.turns(run) * tile.radices[run] > kMostHeldPoints)
      return Refusal{"a thread would hold too many points"};
  }
  return tile;
}

/// The tile within the run of `outer` that goes by Rader's algorithm.
Expected<TileShape> inner_tile(const TileShape& outer, const std::vector<int>& radices, int threads) {
  const int prime = outer.radices[outer.rader_run];
  const double points =
      std::accumulate(radices.begin(), radices.end(), outer.convolves_reals() ? 2.0 : 1.0, std::multiplies());
  if (next_prime(prime) != prime || (points != prime - 1 && points < 2 * prime - 3) || points > 4 * prime ||
      std::ssize(radices) > kMostRuns)
    return Refusal{"the inner radices do not suit Rader's algorithm"};
  const int lines = outer.lines * outer.butterflies(outer.rader_run);
  const Order order = lines > 1 ? Order::across_lines : Order::along_line;
  TileShape tile = {.point_bytes = outer.point_bytes, .lines = lines, .in = order, .out = order};
  for (const int radix : radices) tile.radices[tile.runs++] = radix;
  return seated(tile, threads / lines);
}

}  // namespace

TileShape runs_of(const PassMethod& pass, bool real) {
  TileShape tile = {.lines = pass.lines, .real = real};
  for (const int& radix : pass.radices) {
    const bool convolved = !pass.inner_radices.empty() && &radix == &*std::ranges::max_element(pass.radices);
    if (convolved && tile.runs == 0) tile.radices[tile.runs++] = 1;
    if (convolved) tile.rader_run = tile.runs;
    tile.radices[tile.runs++] = radix;
    if (convolved && &radix == &pass.radices.back()) tile.radices[tile.runs++] = 1;
  }
  return tile;
}

Digits own_digits(const Unit& unit, std::span<const Pass> passes) {
  Digits own;
  const auto add = [&](int digit) {
    if (!contains(own, digit)) own.push_back(digit);
  };
  for (const Pass& pass : passes) add(pass.digit);
  if (passes.size() > 1) {
    add(unit.fastest_at(passes.front(), passes.front().load));
    add(unit.fastest_at(passes.back(), passes.back().store));
  }
  return own;
}

Expected<TileShape> tile_of(const PassMethod& pass, const LaunchMethod& launch, bool real, Index point_bytes) {
  TileShape tile = runs_of(pass, real);
  tile.point_bytes = static_cast<int>(point_bytes);
  if (pass.radices.empty()) {
    const Index held = std::min<Index>(launch.points, pass.length);
    if (pass.length / held > launch.threads) return Refusal{"a line needs more threads than a block has"};
    tile.line_threads = static_cast<int>(pass.length / held);
    tile.lines = launch.threads / tile.line_threads;
    for (Index rest = pass.length; rest > 1 || tile.runs == 0; rest /= held) {
      tile.radices[tile.runs++] = static_cast<int>(std::min(rest, held));
    }
    return tile;
  }
  return seated(tile, launch.threads / pass.lines);
}

Expected<Leg> tile_leg(const Unit& unit, std::span<const Pass> passes, const LegMethod& method,
                       const LaunchMethod& launch, const Target& target) {
  const Digits own = own_digits(unit, passes);
  if (!std::ranges::all_of(own, [&](int digit) { return contains(unit.inner, digit); })) {
    return Refusal{"the ends of a leg lie across different axes"};
  }
  const auto all_neighbours = [&](auto can_meet) {
    return std::ranges::adjacent_find(passes, std::not_fn(can_meet)) == passes.end();
  };
  const bool in_array = !all_neighbours([&](const Pass& from, const Pass& to) { return can_hand_over(from, to, own); });
  const auto is_transformed = [&](int digit) { return std::ranges::count(passes, digit, &Pass::digit) > 0; };
  if (in_array && (own.size() != unit.inner.size() || !std::ranges::all_of(own, is_transformed) ||
                   !all_neighbours(can_meet_in_array))) {
    return Refusal{"two passes cannot meet on chip"};
  }
  Leg leg = {.own_digits = static_cast<int>(own.size())};
  leg.passes.reserve(passes.size());
  Index sets = 0;  // of the own digits, in a block
  for (std::size_t i = 0; i < passes.size(); ++i) {
    if (i > 0 && in_array && leg.cluster_blocks > 1) return Refusal{"the passes' array outgrows a block"};
    const Expected<TileShape> tile = tile_of(method[i], launch, passes[i].real, target.point_bytes());
    if (!tile) return tile.refusal();
    if (!tile->uniform() && needs_uniform_tile(passes[i])) return Refusal{"a round trip needs equal radices"};
    const Expected<TileShape> inner =
        tile->rader_run > 0 ? inner_tile(*tile, method[i].inner_radices, launch.threads) : TileShape{};
    if (!inner) return inner.refusal();
    std::optional<int> columns = passes.size() == 1 ? unit.across_mirrored(passes[i]) : std::nullopt;
    if (columns && tile->lines % (2 * passes[i].extents[*columns].n) != 0) columns.reset();
    const std::optional<int> leading = columns ? columns : transposed_digit(unit, passes);
    TiledPass pass = {passes[i], *tile, *inner, line_digits(unit, passes[i], passes[0], own, leading)};

    const Index own_lines = product_of(pass.extents, own) / pass.length();
    if (i == 0 && ceil_div(own_lines, tile->lines) > target.limits.cluster_blocks) {
      return Refusal{"a cluster would need more blocks than the GPU allows"};
    }
    if (i == 0) leg.cluster_blocks = static_cast<int>(ceil_div(own_lines, tile->lines));
    const Expected<LineOrder> order =
        line_order(pass, own_lines, leg.cluster_blocks, columns ? pass.extents[*columns].n : 1);
    if (!order) return order.refusal();
    pass.order = *order;
    pass.unit_places = product_of(pass.extents, pass.line_digits) / order->count * order->places;

    if (i == 0) sets = tile->lines / own_lines;
    const bool shares_a_block = passes.size() > 1 && leg.cluster_blocks == 1;
    if (shares_a_block && tile->lines != sets * own_lines / order->count * order->places) {
      return Refusal{"the passes of a block hold different points"};
    }
    // A method that names no lines never means a padded cluster.
    if (method[i].radices.empty() && order->count != order->places) return Refusal{"the tiles do not divide the unit"};
    if (i > 0 && in_array) meet_in_array(leg.passes.back(), pass, own, sets, leg);
    leg.passes.push_back(std::move(pass));
  }
  orient_tiles(unit, leg);
  return leg;
}

Index exchange_bytes(const Leg& leg) {
  Index points = 0;
  for (const TiledPass& pass : leg.passes) {
    bool trades = pass.tile.runs > 1 || pass.operates_on_spectrum() || pass.trades_mirror_images();
    for (const std::optional<Transfer>* end : {&pass.load, &pass.store}) {
      if (!*end || !(*end)->coalesced) continue;
      const Index elements = pass.tile.lines * (((*end)->scatters() ? skewed((*end)->buffered) : (*end)->buffered) | 1);
      points =
          std::max(points, (*end)->format == Format::hartley || (*end)->scatters() ? ceil_div(elements, 2) : elements);
      trades |= (*end)->buffered == 0;
    }
    const auto room = [](const TileShape& tile) { return Index{tile.lines} * tile.pitch(); };
    if (trades) points = std::max({points, room(pass.tile), pass.turns_back() ? room(pass.tile.back()) : 0});
    if (pass.inner.runs > 1) points = std::max({points, room(pass.inner), room(pass.inner.back())});
    if (!pass.load && &pass != &leg.passes.front()) points = std::max(points, leg.handover_pitch(pass) * pass.length());
  }
  return points * leg.passes.front().tile.point_bytes;
}

}  // namespace texfft::detail
