#include <texfft/perf/harness/sweep.hpp>

#include <texfft/core/error.hpp>
#include <texfft/perf/harness/arenas.hpp>

namespace texfft::perf {
namespace {

bool is_counted(const Row& row) {
  const Label& label = row.label;
  return row.ok() && label.contender != kCpu && label.contender != kCopy && label.variant != kControl;
}

void count_contest(const Contest& contest, Row* rows, GpuArena& arena, const Profiler& profiler, Device device) {
  std::vector<Runner> runners(contest.entries.size());
  std::vector<Runner*> counted;
  std::vector<std::function<void()>> jobs;
  for (std::size_t i = 0; i < runners.size(); ++i) {
    runners[i].row = rows[i];
    if (!is_counted(rows[i])) continue;
    counted.push_back(&runners[i]);
    jobs.emplace_back([&, i] { attempt(runners[i].row, [&] { runners[i].contender = contest.entries[i].plan(); }); });
  }
  if (counted.empty()) return;
  run_on_all_cores(jobs, device);
  for (const Runner* runner : counted) {
    if (!runner->contender) throw Error(runner->row.reason);
  }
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
      count_contest(contest, rows.data() + done, arena, profiler, sweep.device);
      done += contest.entries.size();
    }
  });
  return outcome.reason;
}

}  // namespace texfft::perf
