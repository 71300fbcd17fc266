#include <texfft/perf/record/table.hpp>

#include <fmt/format.h>

namespace texfft::perf {
namespace {

std::string percent(std::optional<double> fraction) { return fraction ? fmt::format("{:.1f}%", 100 * *fraction) : ""; }
std::string millions(double count) { return fmt::format("{:.4g}", count / 1e6); }

}  // namespace

std::string counters_table(const std::vector<Row>& rows) {
  std::vector<Cells> lines;
  for (const Row& row : rows) {
    if (!row.counters) continue;
    const Counters& of = *row.counters;
    lines.push_back({describe(row.subject), describe(row.label), of.stall + " " + percent(of.stall_share),
                     percent(of.texture_hit_rate), percent(of.l1_hit_rate), millions(of.l2_bytes),
                     millions(of.dram_bytes), millions(of.instructions), percent(of.issue_busy), percent(of.lsu_busy),
                     percent(of.texture_busy)});
  }
  const Cells heads = {"case",    "contender",      "top stall", "texture hits", "L1 hits", "L2 MB",
                       "DRAM MB", "M instructions", "issue",     "LSU",          "texture"};
  return lines.empty() ? "" : "\n" + lay_out(heads, lines, 3);
}

std::string energy_table(const std::vector<Row>& rows) {
  std::vector<Cells> lines;
  for (const Row& row : rows) {
    if (!row.energy) continue;
    lines.push_back({describe(row.subject), describe(row.label),
                     fmt::format("{:#.4g}", 1e6 * joules_per_transform(row)), fmt::format("{:.0f}", row.energy->watts),
                     fmt::format("{:#.4g}", row.energy->call_ms), fmt::to_string(row.energy->clocks.sm_mhz)});
  }
  return lines.empty()
             ? ""
             : "\n" + lay_out({"case", "contender", "uJ a transform", "W", "sustained ms", "SM MHz"}, lines, 2);
}

}  // namespace texfft::perf
