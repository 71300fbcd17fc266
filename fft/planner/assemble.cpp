#include <texfft/fft/planner/assemble.hpp>

#include <algorithm>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/leg.hpp>

namespace texfft::detail {
namespace {

/// Small units are grouped up to this many tiles, so that few lanes idle and few counters are cleared.
constexpr Index kLeastGroupTiles = 8;

using Legs = std::vector<std::span<Pass>>;

Legs legs_of(std::vector<Pass>& passes, const Method& method) {
  Legs legs;
  std::size_t first = 0;
  for (const LaunchMethod& launch : method) {
    for (const std::vector<int>& leg : launch.legs) {
      legs.push_back(std::span(passes).subspan(first, leg.size()));
      first += leg.size();
    }
  }
  return legs;
}

bool needs_scratch(const Legs& legs) {
  return std::ranges::any_of(legs, [](std::span<Pass> leg) { return !leg.back().store; });
}

/// How much scratch there is: room for `kept` times the `digits`, reused every `ring_units` if that is not 0.
struct Room {
  Digits digits;
  Index kept = 1;
  Index ring_units = 0;
};

/// Sends through dense scratch whatever passes between two legs and has no place yet.
void add_scratch(const Legs& legs, const Room& room, Schedule& schedule) {
  for (std::size_t i = 1; i < legs.size(); ++i) {
    Pass& writer = legs[i - 1].back();
    Pass& reader = legs[i].front();
    if (writer.store) continue;
    const Index elements = product_of(writer.extents, room.digits);
    const auto policy = [&](const char* name, const Pass& pass) {
      Location location = {dense_weights(writer.extents, room.digits), Weights(pass.extents.size())};
      for (std::size_t digit = 0; digit < pass.extents.size(); ++digit) {
        if (pass.extents[digit] != writer.extents[digit]) location.offset[digit] = 0;  // a broadcast
      }
      location.stride = std::exchange(location.offset[pass.digit], 0);
      location.position[pass.digit] = 1;
      location.ring_units = room.ring_units;
      location.ring_stride = room.ring_units > 0 ? elements : 0;
      return Policy{name, location, axis_type(writer.scratch, location.stride)};
    };
    writer.store = policy("Store", writer);
    reader.load = policy("Load", reader);
    Index& reserved = writer.scratch == Slot::spectra ? schedule.spectra_elements : schedule.scratch_elements;
    reserved = std::max(reserved, elements * room.kept);
  }
}

/// Sets the groups, the lag and the ring of a trailing launch; returns the kernel's template arguments for them.
///
/// A lag of at least a group makes a leg wait only for lower tickets. The ring holds one lag for each leg, so the first
/// leg follows the last round the ring as each other leg follows the one before it.
std::string set_pace(const Grouping& grouping, const Legs& legs, const LaunchMethod& method, const Target& target,
                     Launch& launch, Schedule& schedule) {
  const Pass& first = legs.front().front();
  const Index tile = tile_elements(first, method);
  const Index group_units = ceil_div(kLeastGroupTiles * tile, grouping.unit_elements(first));
  Index group_tiles = 0;
  for (const std::span<Pass> leg : legs) {
    const Index elements = group_units * grouping.unit_elements(leg.front());
    group_tiles = std::max(group_tiles, ceil_div(elements, tile_elements(leg.front(), method)));
    launch.group_bytes = std::max(launch.group_bytes, elements * target.point_bytes());
  }
  const Index count = std::ssize(legs);
  const Index groups = ceil_div(launch.units, group_units);
  const Index lag = std::max(Index{method.lag_kib} * 1024 / (tile * target.point_bytes()), group_tiles);
  if (needs_scratch(legs)) {
    launch.ring_groups = static_cast<int>(ceil_div(count * lag, group_tiles));
    const Index ring_units = launch.ring_groups * group_units;
    add_scratch(legs, {sorted_by(grouping.inner, grouping.chain.order), std::min(ring_units, launch.units), ring_units},
                schedule);
  }
  launch.lag_tiles = static_cast<int>(std::min(lag, groups * group_tiles));
  launch.grid.blocks = count * (groups * group_tiles + (count - 1) * launch.lag_tiles);
  launch.counters = kFirstProgressCounter + groups * count;

  const std::string pace = concat("Pace<", count, ", ", group_units, ", ", group_tiles, ", ", launch.ring_groups, ">");
  if (launch.ring_groups > 0) {
    legs.front().back().body.push_back({concat("AwaitRoom<", pace, ">")});
    std::vector<Policy>& last = legs.back().front().body;
    last.insert(last.begin(), {concat("FreeRoom<", pace, ">")});
  }
  return pace + ", ";
}

std::string summary(const Launch& launch, const LaunchMethod& method) {
  std::string kind = "one block";
  if (launch.grid.cluster_blocks > 1) kind = concat("cluster of ", launch.grid.cluster_blocks);
  if (method.legs.size() > 1) kind = launch.ring_groups > 0 ? "trailing pass through a ring" : "trailing pass";
  std::vector<Index> lengths;
  for (const int stages : method.stages()) lengths.push_back(power_of_two(stages));
  return concat(kind, ", ", join(lengths, " x "), " points, ", launch.grid.blocks, " blocks of ", launch.grid.threads,
                " threads [", to_text({method}), "]");
}

bool add_launch(Chain chain, LaunchMethod method, const Target& target, Schedule& schedule) {
  if (target.fetch != Fetch::automatic) method.fetch_each = target.fetch == Fetch::each;
  const bool trailing = method.legs.size() > 1;
  Grouping grouping = group(std::move(chain),
                            method.stages().size() > 1 ? ceil_div<Index>(method.strip_bytes, target.point_bytes()) : 0);
  const Legs legs = legs_of(grouping.chain.passes, {method});

  Launch launch = {.kernel = trailing ? "trailing" : "direct",
                   .template_arguments = concat(method.threads, ", ", method.residents, ", "),
                   .grid = {.threads = method.threads},
                   .fetch_each = method.fetch_each,
                   .units = grouping.units()};
  if (trailing) {
    launch.template_arguments += set_pace(grouping, legs, method, target, launch, schedule);
  } else {
    const Pass& pass = legs.front().front();
    launch.grid.blocks = ceil_div(launch.units * grouping.unit_elements(pass), tile_elements(pass, method));
  }

  std::vector<std::string> types;
  for (const std::span<Pass> leg : legs) {
    const std::optional<LegCode> code = write_leg(grouping, leg, method, target);
    if (!code || (trailing && code->cluster_blocks > 1)) return false;
    types.push_back(code->type);
    launch.grid.shared_bytes = std::max(launch.grid.shared_bytes, kHeaderBytes + code->exchange_bytes);
    launch.grid.cluster_blocks = code->cluster_blocks;
  }
  launch.template_arguments += join(types);
  launch.summary = summary(launch, method);
  schedule.launches.push_back(launch);
  return launch.grid.shared_bytes <= target.limits.shared_bytes_per_block && launch.grid.blocks <= kMaxBlocks;
}

}  // namespace

std::optional<Schedule> assemble(Chain chain, const Method& method, const Target& target) {
  if (!std::ranges::equal(chain.passes, stages_of(method), {}, &Pass::stages)) return {};
  Schedule schedule = {.precision = target.precision, .table_stages = chain.table_stages};
  // Scratch that outlives a launch holds the whole batch. Within a single launch it becomes a ring.
  if (method.size() > 1) add_scratch(legs_of(chain.passes, method), {digits_in_order(chain, chain.order)}, schedule);

  auto next = chain.passes.begin();
  for (const LaunchMethod& launch : method) {
    const auto first = std::exchange(next, next + std::ssize(launch.stages()));
    if (!add_launch({{first, next}, chain.order}, launch, target, schedule)) return {};
  }
  return schedule;
}

}  // namespace texfft::detail
