#include <texfft/perf/record/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace texfft::perf {
namespace {

const Row* find_row(const Record& record, const Case& subject, const Label& label) {
  const auto found =
      std::ranges::find_if(record.rows, [&](const Row& row) { return row.subject == subject && row.label == label; });
  return found == record.rows.end() ? nullptr : &*found;
}

/// How far the group's control lies from its twin, as a fraction; 0 without one.
double control_gap(const Record& record, int group) {
  for (const Row& control : record.rows) {
    if (control.group != group || control.label.variant != kControl || !control.ok()) continue;
    const Row* twin =
        find_row(record, control.subject, {control.label.contender, "", control.label.twiddles, control.label.fetch});
    if (twin == nullptr || !twin->ok()) continue;
    return std::max(control.ms(), twin->ms()) / std::min(control.ms(), twin->ms()) - 1;
  }
  return 0;
}

std::string origin(const Record& record) {
  return fmt::format("{} on {}, commit {}", record.suite, record.run.gpu.empty() ? record.run.cpu : record.run.gpu,
                     record.run.commit);
}

}  // namespace

std::string compare(const Record& before, const Record& after) {
  std::vector<Cells> changes;
  std::size_t shared = 0;
  for (const Row& a : before.rows) {
    const Row* b = find_row(after, a.subject, a.label);
    if (b == nullptr) continue;
    ++shared;
    std::string change;
    if (a.ok() && b->ok()) {
      const double noise = std::max({kRunNoise, control_gap(before, a.group), control_gap(after, b->group)});
      if (!differ(quartiles(a.timing.samples), quartiles(b->timing.samples), noise)) continue;
      const double ratio = a.ms() / b->ms();
      change = fmt::format("{:.2f}x {}", std::max(ratio, 1 / ratio), ratio > 1 ? "faster" : "slower");
    } else if (a.status == b->status) {
      continue;
    }
    changes.push_back({describe(a.subject), describe(a.label), time_text(&a), time_text(b), change});
  }
  const auto unmatched =
      std::ranges::count_if(after.rows, [&](const Row& b) { return find_row(before, b.subject, b.label) == nullptr; });
  return fmt::format("A: {}\nB: {}\n{}{} changed, {} the same within the noise, {} only in A, {} only in B\n",
                     origin(before), origin(after), lay_out({"case", "contender", "A ms", "B ms", "B is"}, changes, 2),
                     changes.size(), shared - changes.size(), before.rows.size() - shared, unmatched);
}

}  // namespace texfft::perf
