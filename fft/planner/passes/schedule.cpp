#include <texfft/fft/planner/passes/schedule.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

std::string kind_of(const Launch& launch) {
  if (launch.trails()) return launch.pace.ring_groups > 0 ? "trailing pass through a ring" : "trailing pass";
  return launch.grid.cluster_blocks > 1 ? concat("cluster of ", launch.grid.cluster_blocks) : "one block";
}

}  // namespace

bool TiledPass::turns_back() const { return !tile.uniform() && !operates_on_spectrum() && count<Butterflies>() > 1; }

Index Launch::bytes() const {
  const TiledPass& first = legs.front().passes.front();
  return units * product_of(first.extents, first.line_digits) * first.length() * first.tile.point_bytes;
}

void Schedule::reserve(Slot slot, Index bytes) {
  if (bytes > 0) regions[slot] = std::max(regions[slot], bytes);
}

Index Schedule::region_start(Slot slot) const {
  Index start = 0;
  for (const auto& [region, bytes] : regions) {
    if (region < slot) start += round_up(bytes, kRegionAlignment);
  }
  return start;
}

void Schedule::append(const Schedule& later) {
  launches.insert(launches.end(), later.launches.begin(), later.launches.end());
  table_stages = std::max(table_stages, later.table_stages);
  for (const auto& [slot, bytes] : later.regions) reserve(slot, bytes);
}

std::string Schedule::describe() const {
  std::string text;
  int number = 0;
  for (const Launch& launch : launches) {
    text += concat("launch ", ++number, ": ", kind_of(launch), ", ", join(launch.method.lengths(), " x "), " points, ",
                   launch.grid.blocks, " blocks of ", launch.grid.threads, " threads [", to_text({launch.method}), "]");
    if (launch.chirp_length > 0) text += concat("; Bluestein's chirp for ", launch.chirp_length, " points");
    text += '\n';
  }
  return text;
}

}  // namespace texfft::detail
