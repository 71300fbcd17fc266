#include <texfft/perf/tune/race.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <texfft/perf/record/names.hpp>
#include <texfft/perf/record/table.hpp>

namespace texfft::perf {
namespace {

double median(const Row& row) { return quartiles(row.timing.samples).median; }

std::string time_text(const Row& row) {
  return row.status == Status::ok ? fmt::format("{:#.4g}", median(row)) : word_for(row.status);
}

std::string over_fastest(const Row& row, const std::vector<Row>& rows) {
  if (row.status != Status::ok) return "";
  double least = median(row);
  for (const Row& other : rows) {
    if (other.group != row.group || other.label.variant != row.label.variant || other.status != Status::ok) continue;
    least = std::min(least, median(other));
  }
  return fmt::format("{:.3f}x", median(row) / least);
}

}  // namespace

std::vector<Contest> tuned_contests(const std::vector<Finding>& findings, const detail::Limits& limits) {
  std::vector<Contest> contests;
  for (const Finding& finding : findings) {
    if (!finding.measured()) continue;
    if (contests.empty() || contests.back().subject != finding.subject) contests.push_back({finding.subject});
    std::vector<Entry>& entries = contests.back().entries;
    entries.emplace_back(finding.entry(finding.usual, limits)).label.variant = "default";
    entries.emplace_back(finding.entry(finding.best, limits)).label.variant = "tuned";
  }
  return contests;
}

std::string race_table(const std::vector<Row>& rows) {
  std::vector<Cells> lines;
  for (std::size_t i = 0; i + 1 < rows.size(); i += 2) {
    lines.push_back({describe(rows[i].subject), rows[i].label.twiddles, time_text(rows[i]), over_fastest(rows[i], rows),
                     time_text(rows[i + 1]), over_fastest(rows[i + 1], rows)});
  }
  return lay_out({"case", "source", "default ms", "over the fastest", "tuned ms", "over the fastest"}, lines, 2);
}

}  // namespace texfft::perf
