#include <texfft/perf/harness/sweep.hpp>

#include <sched.h>

#include <deque>
#include <mutex>
#include <optional>

#include <texfft/core/error.hpp>
#include <texfft/core/side_by_side.hpp>
#include <texfft/perf/counters/energy.hpp>
#include <texfft/perf/harness/arenas.hpp>

namespace texfft::perf {
namespace {

/// Entries in a window, for each core: enough to keep the cores busy, and few enough that rows keep arriving.
constexpr std::size_t kWindowEntriesPerCore = 12;

using Job = std::function<void()>;

/// A contest being made ready.
struct Heat {
  Case subject;
  std::vector<Runner> runners;
  /// For each runner on the CPU, what it is checked against.
  std::vector<ExactSample> cpu_exact;
  Reference reference;
  Row reference_row;  ///< only its status and reason count
};

class Sweeper {
 public:
  Sweeper(const std::vector<Contest>& contests, const Sweep& sweep) : contests_(contests), sweep_(sweep) {
    for (const Contest& contest : contests) total_steps_ += 2 * contest.entries.size();
  }

  std::vector<Row> run() {
    std::optional<detail::DeviceGuard> guard;
    if (sweep_.device.is_gpu()) {
      guard.emplace(sweep_.device.ordinal());
      arena_.emplace(sweep_.device.ordinal(), nvml_sensors(sweep_.device.ordinal()));
    }
    std::vector<Row> all;
    while (next_contest_ < contests_.size()) {
      for (std::deque<Heat> window = plan_window(); !window.empty(); window.pop_front()) {
        const std::vector<Row> rows = measure(window.front());
        sweep_.on_rows(rows);
        all.insert(all.end(), rows.begin(), rows.end());
      }
    }
    return all;
  }

 private:
  std::deque<Heat> plan_window() {
    std::deque<Heat> window;
    std::vector<Job> jobs;
    while (next_contest_ < contests_.size() && jobs.size() < kWindowEntriesPerCore * threads_) {
      add_jobs(static_cast<int>(next_contest_++), window.emplace_back(), jobs);
    }
    detail::side_by_side(jobs.size(), threads_, [&](std::size_t job) {
      if (arena_) cudaSetDevice(sweep_.device.ordinal());
      jobs[job]();
    });
    return window;
  }

  void add_jobs(int group, Heat& heat, std::vector<Job>& jobs) {
    const Contest& contest = contests_[group];
    heat.subject = contest.subject;
    heat.runners.resize(contest.entries.size());
    heat.cpu_exact.resize(contest.entries.size());
    if (arena_)
      jobs.emplace_back([&] { attempt(heat.reference_row, [&] { heat.reference = reference_for(heat.subject); }); });
    for (std::size_t i = 0; i < contest.entries.size(); ++i) {
      heat.runners[i].row = {.group = group, .subject = contest.entries[i].subject, .label = contest.entries[i].label};
      heat.runners[i].metered = sweep_.meter_all || contest.entries[i].metered;
      jobs.emplace_back([&, i] { plan(contest.entries[i], heat.runners[i], heat.cpu_exact[i]); });
    }
  }

  [[nodiscard]] Reference reference_for(const Case& subject) const {
    Reference reference{.wide = sweep_.reference(subject), .name = sweep_.reference_name};
    if (subject.precision == Precision::f64) reference.exact = exact_sample(subject);
    return reference;
  }

  void plan(const Entry& entry, Runner& runner, ExactSample& cpu_exact) {
    attempt(runner.row, [&] {
      const Stopwatch stopwatch;
      runner.contender = entry.plan();
      runner.row.planning = {stopwatch.ms(), threads_};
      runner.row.costs = runner.contender->costs();
      if (entry.label.contender == kCpu) cpu_exact = exact_sample(entry.subject);
    });
    advance(1, "planning");
  }

  std::vector<Row> measure(Heat& heat) {
    advance(0, describe(heat.subject));
    std::vector<Runner*> on_gpu;
    for (Runner& runner : heat.runners) {
      if (runner.row.ok() && runner.row.label.contender != kCpu) on_gpu.push_back(&runner);
    }
    if (!on_gpu.empty()) measure_on_gpu(heat, on_gpu);

    std::vector<Row> rows;
    for (std::size_t i = 0; i < heat.runners.size(); ++i) {
      Runner& runner = heat.runners[i];
      if (runner.row.ok() && runner.row.label.contender == kCpu) {
        attempt(runner.row, [&] { measure_on_cpu(runner, heat.cpu_exact[i], sweep_.samples); });
      }
      rows.push_back(runner.row);
    }
    advance(rows.size(), describe(heat.subject));
    return rows;
  }

  void measure_on_gpu(const Heat& heat, const std::vector<Runner*>& runners) {
    Row outcome;
    attempt(outcome, [&] {
      if (!arena_) throw InvalidArgument("this contender needs a GPU");
      if (!heat.reference.wide) throw Error("there is no reference: " + heat.reference_row.reason);
      arena_->measure(heat.subject, heat.reference, runners, sweep_.samples);
    });
    if (outcome.ok()) return;
    for (Runner* runner : runners) {
      if (!runner->row.ok()) continue;
      runner->row.status = outcome.status;
      runner->row.reason = outcome.reason;
    }
  }

  void advance(std::size_t steps, const std::string& activity) {
    const std::scoped_lock lock(progress_mutex_);
    steps_done_ += steps;
    sweep_.on_progress(static_cast<double>(steps_done_) / static_cast<double>(total_steps_), activity);
  }

  const std::vector<Contest>& contests_;
  const Sweep& sweep_;
  int threads_ = core_count();
  std::optional<GpuArena> arena_;
  std::size_t next_contest_ = 0;
  std::mutex progress_mutex_;
  std::size_t total_steps_ = 0;  ///< planning an entry is one, and measuring it another
  std::size_t steps_done_ = 0;
};

}  // namespace

int core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::vector<Row> run_sweep(const std::vector<Contest>& contests, const Sweep& sweep) {
  return Sweeper(contests, sweep).run();
}

}  // namespace texfft::perf
