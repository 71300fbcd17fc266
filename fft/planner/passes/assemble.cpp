#include <texfft/fft/planner/passes/assemble.hpp>

#include <algorithm>
#include <limits>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/fft/planner/passes/tiling.hpp>

namespace texfft::detail {
namespace {

/// Small units are grouped up to this many tiles, so that few lines of a tile are empty and few counters are cleared.
constexpr Index kLeastGroupTiles = 8;

/// How much scratch there is: room for `kept` times the `digits`, reused every `ring_units` if that is not 0.
struct Room {
  Digits digits;
  Index kept = 1;
  Index ring_units = 0;
};

/// Sends what passes between two legs through dense scratch, unless it has a place already.
void add_scratch(Pass& writer, Pass& reader, const Room& room, const Target& target, Schedule& schedule) {
  if (writer.store) return;
  const Values extents = writer.extents_after();
  const Index elements = product_of(extents, room.digits);
  const auto transfer = [&](const Values& own_extents, int own_digit) {
    Location location = {dense_weights(extents, room.digits), Weights(extents.size())};
    for (std::size_t digit = 0; digit < extents.size(); ++digit) {
      if (own_extents[digit] != extents[digit]) location.offset[digit] = {};  // a broadcast
    }
    location.stride = std::exchange(location.offset[own_digit], {});
    location.position[own_digit] = 1;
    location.ring_units = room.ring_units;
    location.ring_stride = room.ring_units > 0 ? elements : 0;
    return Transfer{.slot = writer.scratch, .location = location};
  };
  writer.store = transfer(extents, writer.digit);
  reader.load = transfer(reader.extents, reader.digit);
  schedule.reserve(writer.scratch, elements * room.kept * target.point_bytes());
}

/// Sets the groups, the lag and the ring of a trailing launch.
///
/// A lag of at least a group makes a leg wait only for lower tickets. The ring holds one lag for each leg, so the first
/// leg follows the last round the ring as each other leg follows the one before it.
void set_pace(const Unit& unit, const Target& target, Launch& launch, Schedule& schedule) {
  Pace& pace = launch.pace;
  const TiledPass& first = launch.legs.front().passes.front();
  pace.group_units = ceil_div(kLeastGroupTiles * first.tile.lines, first.unit_places);
  for (const Leg& leg : launch.legs) {
    const TiledPass& pass = leg.passes.front();
    pace.group_tiles = std::max(pace.group_tiles, ceil_div(pace.group_units * pass.unit_places, pass.tile.lines));
  }
  const Index legs = std::ssize(launch.legs);
  const Index groups = ceil_div(launch.units, pace.group_units);
  const Index tile_bytes = first.tile_points() * target.point_bytes();
  const Index lag = std::max(Index{launch.method.lag_kib} * 1024 / tile_bytes, pace.group_tiles);
  for (Index i = 1; i < legs; ++i) {
    Pass& writer = launch.legs[i - 1].passes.back();
    if (writer.store) continue;
    pace.ring_groups = static_cast<int>(ceil_div(legs * lag, pace.group_tiles));
    const Index ring_units = pace.ring_groups * pace.group_units;
    const Room ring = {sorted_by(unit.inner, unit.order), std::min(ring_units, launch.units), ring_units};
    add_scratch(writer, launch.legs[i].passes.front(), ring, target, schedule);
  }
  pace.lag_tiles = static_cast<int>(std::min(lag, groups * pace.group_tiles));
  pace.counters = kFirstProgressCounter + groups * legs;
  launch.grid.blocks = legs * (groups * pace.group_tiles + (legs - 1) * pace.lag_tiles);
  schedule.reserve(Slot::counters, pace.counters * Index{sizeof(unsigned)});
}

/// Streaming accesses leave L2 to what passes between legs and launches. Where input and output both fit L2 with room
/// to spare, they should stay for the next launch. A leg alone measured faster without the hint on its load: by 2%
/// where it holds whole lines, and by 9% where it prefetches rows that are narrower than a cache line.
void set_caches(const Target& target, Launch& launch) {
  for (Leg& leg : launch.legs) {
    for (std::optional<Transfer>* end : {&leg.passes.front().load, &leg.passes.back().store}) {
      if (*end) (*end)->cache = Cache::shared;
    }
  }
  TiledPass& first = launch.legs.front().passes.front();
  TiledPass& last = launch.legs.back().passes.back();
  launch.fits_l2 = launch.bytes() <= target.limits.l2_bytes / 6;
  const Cache outer = launch.fits_l2 ? Cache::ordinary : Cache::streaming;
  const bool whole_lines = &first != &last || first.tile.in == Order::along_line;
  const bool plain = !launch.trails() && (whole_lines || launch.method.ahead_kib > 0);
  if (first.load) {
    const bool rereads = first.load->format == Format::half_spectrum || first.load->format == Format::hermitian ||
                         first.load->trigonometry() != nullptr;
    // What an earlier launch writes is not read-only, as this one may start before that ends. Nor is an input in place.
    const Cache twice = first.load->slot == Slot::input && !first.load->aliased ? Cache::reused : Cache::ordinary;
    first.load->cache = rereads ? twice : plain ? Cache::ordinary : outer;
  }
  if (!last.store) return;
  last.store->cache = last.store->scatters() ? Cache::ordinary : outer;
}

/// `points` are those of a line at that end.
bool is_dense(const Launch& launch, const TiledPass& pass, const Transfer& end, Index points) {
  const Location& location = end.location;
  const bool plain =
      end.format == Format::points || end.format == Format::reals || end.format == Format::pairs || end.buffered > 0;
  const bool adapted = !end.adaptors.empty() && end.buffered == 0;
  if (!plain || end.bound || adapted || location.ring_units > 0 || pass.order.count != pass.order.places) return false;
  Index distance = end.format == Format::pairs && end.buffered == 0 ? 2 * points : points;
  for (const Digits* digits : {&pass.line_digits, &launch.unit_digits}) {
    for (const int digit : *digits) {
      if (pass.extents[digit].n == 1 && digit != 0) continue;
      if (location.offset[digit].n != distance || location.position[digit] != 0) return false;
      distance *= pass.extents[digit].n;
    }
  }
  return location.stride.n * location.position[pass.digit] == 1;
}

/// The elements of a row that is better buffered than coalesced point by point, and else 0.
Index buffered_elements(const TiledPass& pass, const Transfer& end, bool loads) {
  if (end.length != pass.length()) return 0;
  if (!end.adaptors.empty())
    return !loads && end.scatters() && end.adaptors.size() == 1 ? end.trigonometry()->length : 0;
  const bool odd = end.format == Format::hermitian || end.format == Format::hartley;
  // Threads that trade mirror images have no room for a buffer beside them.
  const bool even = end.format == Format::half_spectrum && (loads || pass.tile.line_threads == 1);
  return odd || even ? elements_in(end.format, pass.length()) : 0;
}

/// Only rows have anything to gain, and a mirrored line's partner must be the line itself. The method then says only
/// what took effect.
void set_coalescing(Launch& launch) {
  const auto coalesce = [&](TiledPass& pass, std::optional<Transfer>& end, Order order, Index points) {
    if (!end || order != Order::along_line || end->format == Format::foreign || end->chirp_most > 0) return false;
    end->buffered = buffered_elements(pass, *end, &end == &pass.load);
    end->dense = is_dense(launch, pass, *end, end->buffered > 0 ? end->buffered : points);
    return end->coalesced = true;
  };
  const bool loads = std::exchange(launch.method.coalesce_load, false);
  const bool stores = std::exchange(launch.method.coalesce_store, false);
  for (Leg& leg : launch.legs) {
    TiledPass& first = leg.passes.front();
    TiledPass& last = leg.passes.back();
    launch.method.coalesce_load |= loads && coalesce(first, first.load, first.tile.in, first.length());
    const bool scatters = last.store && last.store->scatters() && buffered_elements(last, *last.store, false) > 0;
    launch.method.coalesce_store |= (stores || scatters) && last.order.band == 0 &&
                                    coalesce(last, last.store, last.tile.out, last.tile.kept(last.tile.runs));
  }
}

/// Whether the tile that `pass` loads from a ring consists of whole cache lines, which no other tile reads.
bool loads_own_cache_lines(const TiledPass& pass) {
  if (!pass.load || pass.load->location.ring_units == 0 || pass.order.count != pass.order.places || pass.order.band > 0)
    return false;
  const Location& ring = pass.load->location;
  const auto fills_lines = [&](Index points) { return points * pass.tile.point_bytes % kCacheLineBytes == 0; };
  Digits digits = pass.line_digits;
  std::erase_if(digits, [&](int digit) { return pass.extents[digit].n == 1; });
  if (std::ranges::any_of(digits, [&](int digit) { return ring.offset[digit].n == 0; })) return false;  // a broadcast
  if (pass.tile.in == Order::along_line) return ring.stride.n == 1 && fills_lines(pass.length());
  return !digits.empty() && ring.offset[digits[0]].n == 1 && fills_lines(pass.extents[digits[0]].n) &&
         fills_lines(pass.tile.lines);
}

/// Gives each line of the tile room for its sums. Threads that share a warp but not a line get different banks.
void set_sums(Launch& launch) {
  const TiledPass& pass = launch.legs.back().passes.back();
  if (!pass.store || pass.store->sums == 0) return;
  const Transfer& store = *pass.store;
  const Index bytes = pass.tile.point_bytes / (store.complex_sums ? 1 : 2);
  const Index moved = store.format == Format::pairs ? 2 * bytes : bytes;
  launch.sums_start = round_up(launch.grid.shared_bytes - kHeaderBytes, kCacheLineBytes);
  launch.line_sum_bytes =
      round_up(store.sums * bytes, kCacheLineBytes) + pass.tile.line_threads * moved % kCacheLineBytes;
  launch.grid.shared_bytes = kHeaderBytes + launch.sums_start + pass.tile.lines * launch.line_sum_bytes;
}

}  // namespace

Expected<Launch> launch_of(const Unit& unit, const LaunchMethod& method, const Target& target, Schedule& schedule) {
  Launch launch = {
      .method = method, .unit_digits = unit.outer, .units = unit.count(), .grid = {.threads = method.threads}};
  if (target.fetch != Fetch::automatic) launch.method.fetch_each = target.fetch == Fetch::each;
  std::span<const Pass> rest = unit.passes;
  for (const LegMethod& passes : method.legs) {
    Expected<Leg> leg = tile_leg(unit, rest.first(passes.size()), passes, method, target);
    if (!leg) return leg.refusal();
    if (method.legs.size() > 1 && leg->cluster_blocks > 1) return Refusal{"a cluster cannot trail"};
    launch.grid.cluster_blocks = leg->cluster_blocks;
    launch.legs.push_back(std::move(*leg));
    rest = rest.subspan(passes.size());
  }

  const TiledPass& first = launch.legs.front().passes.front();
  launch.ahead_tiles = Index{method.ahead_kib} * 1024 / target.point_bytes() / first.tile_points();
  launch.grid.blocks = ceil_div(launch.units * first.unit_places, first.tile.lines);
  if (launch.trails()) set_pace(unit, target, launch, schedule);
  set_caches(target, launch);
  set_coalescing(launch);
  launch.method.discard = method.discard && loads_own_cache_lines(launch.legs.back().passes.front());
  for (const Leg& leg : launch.legs) {
    launch.grid.shared_bytes = std::max(launch.grid.shared_bytes, kHeaderBytes + exchange_bytes(leg) + leg.array_bytes);
    for (const TiledPass& pass : leg.passes) {
      const Index beyond = (launch.ahead_tiles + launch.pace.group_tiles + 1) * pass.tile.lines;
      launch.wide_lines |= launch.units * pass.unit_places + beyond > std::numeric_limits<int>::max();
    }
  }
  set_sums(launch);
  if (launch.grid.shared_bytes > target.limits.shared_bytes_per_block) return Refusal{"a tile outgrows shared memory"};
  if (launch.grid.blocks > kMaxBlocks) return Refusal{"a launch would need too many blocks"};
  return launch;
}

std::vector<std::vector<Pass>> cut(const Chain& chain, const Method& method, const Target& target, Schedule& schedule) {
  std::vector<Pass> passes = chain.passes;
  // Scratch that outlives a launch holds the whole batch. Within a single launch it becomes a ring.
  if (method.size() > 1) {
    const Room whole = {digits_in_order(passes, chain.order)};
    std::size_t done = 0;
    for (const LaunchMethod& launch : method) {
      for (const LegMethod& leg : launch.legs) {
        done += leg.size();
        if (done < passes.size()) add_scratch(passes[done - 1], passes[done], whole, target, schedule);
      }
    }
  }
  std::vector<std::vector<Pass>> launches;
  auto next = std::make_move_iterator(passes.begin());
  for (const LaunchMethod& launch : method) {
    const auto first = std::exchange(next, next + std::ssize(launch.lengths()));
    launches.emplace_back(first, next);
  }
  return launches;
}

Expected<Schedule> assemble(const Chain& chain, const Method& method, const Target& target) {
  if (!std::ranges::equal(chain.passes, lengths_of(method), {}, &Pass::length)) {
    return Refusal{"the method's passes have other lengths"};
  }
  Schedule schedule = {.precision = target.precision, .table_stages = chain.table_stages};
  std::vector<std::vector<Pass>> passes = cut(chain, method, target, schedule);
  for (std::size_t i = 0; i < method.size(); ++i) {
    const Index strip = ceil_div<Index>(method[i].strip_bytes, target.point_bytes());
    Expected<Launch> launch =
        launch_of(Unit::of(std::move(passes[i]), chain.order, strip), method[i], target, schedule);
    if (!launch) return launch.refusal();
    launch->chirp_length = chain.chirp_length;
    launch->tables = chain.tables;
    schedule.launches.push_back(std::move(*launch));
  }
  return schedule;
}

}  // namespace texfft::detail
