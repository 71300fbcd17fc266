#include <texfft/perf/tune/findings.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <texfft/perf/record/table.hpp>

namespace texfft::perf {
namespace {

std::string over_fastest(const Row& row, const std::vector<Row>& rows) {
  if (!row.ok()) return "";
  double least = row.ms();
  for (const Row& other : rows) {
    if (other.group != row.group || other.label.variant != row.label.variant || !other.ok()) continue;
    least = std::min(least, other.ms());
  }
  return fmt::format("{:.3f}x", row.ms() / least);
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
    lines.push_back({describe(rows[i].subject), rows[i].label.twiddles, time_text(&rows[i]),
                     over_fastest(rows[i], rows), time_text(&rows[i + 1]), over_fastest(rows[i + 1], rows)});
  }
  return lay_out({"case", "source", "default ms", "over the fastest", "tuned ms", "over the fastest"}, lines, 2);
}

}  // namespace texfft::perf
