#include <texfft/perf/harness/sweep.hpp>

#include <texfft/core/side_by_side.hpp>
#include <texfft/perf/harness/arenas.hpp>

namespace texfft::perf {
namespace {

bool is_counted(const Row& row) {
  const Label& label = row.label;
  return row.ok() && label.contender != kCpu && label.contender != kCopy && label.variant != kControl;
}

void count_contest(const Contest& contest, Row* rows, GpuArena& arena, const Profiler& profiler, int gpu) {
  std::vector<Runner> runners(rows, rows + contest.entries.size());
  std::vector<Runner*> counted;
  for (Runner& runner : runners) {
    if (is_counted(runner.row)) counted.push_back(&runner);
  }
  if (counted.empty()) return;
  detail::side_by_side(runners.size(), core_count(), [&](std::size_t i) {
    const detail::DeviceGuard guard(gpu);
    if (is_counted(rows[i])) runners[i].contender = contest.entries[i].plan();
  });
  arena.count(contest.subject, counted, profiler);
  for (std::size_t i = 0; i < runners.size(); ++i) rows[i].counters = runners[i].row.counters;
}

}  // namespace

std::string add_counters(std::vector<Row>& rows, const std::vector<Contest>& contests, const Sweep& sweep,
                         const std::function<Profiler(int)>& open) {
  Row outcome;
  attempt(outcome, [&] {
    const int gpu = sweep.device.ordinal();
    const detail::DeviceGuard guard(gpu);
    GpuArena arena(gpu);
    const Profiler profiler = open(gpu);
    for (std::size_t done = 0; const Contest& contest : contests) {
      sweep.on_progress(static_cast<double>(done) / static_cast<double>(rows.size()),
                        "counters of " + describe(contest.subject));
      count_contest(contest, rows.data() + done, arena, profiler, gpu);
      done += contest.entries.size();
    }
  });
  return outcome.reason;
}

}  // namespace texfft::perf
