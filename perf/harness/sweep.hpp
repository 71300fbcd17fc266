#pragma once

#include <functional>
#include <string>
#include <vector>

#include <texfft/core/device.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/counters/counters.hpp>

namespace texfft::perf {

/// Contenders that are measured together on one case. The CPU's entry may have a smaller case of its own.
struct Contest {
  Case subject;
  std::vector<Entry> entries;
};

/// Fewer give no quartiles worth the name.
inline constexpr int kLeastSamples = 10;

struct Sweep {
  /// Resolved. With the CPU, every entry must be the CPU engine's.
  Device device = Device::cpu();
  int samples = 11;
  /// Plans what results on a GPU are held against: the case in double and out of place.
  std::function<std::unique_ptr<Contender>(const Case&)> reference = plan_reference;
  /// Told the fraction done, and what is happening, by one thread at a time.
  std::function<void(double, const std::string&)> on_progress = [](double, const std::string&) {};
  /// Given the rows of each contest as it ends.
  std::function<void(const std::vector<Row>&)> on_rows = [](const std::vector<Row>&) {};
  bool meter_all = false;                    ///< as if every entry were `metered`
  const char* reference_name = "cufft-f64";  ///< in the rows
};

/// The cores that this process may use.
int core_count();

/// Plans a window of contests on all cores, measures them with nothing else running, and goes on to the next window.
/// Returns one row for each entry, in order: whatever goes wrong with an entry is its row's status.
std::vector<Row> run_sweep(const std::vector<Contest>& contests, const Sweep& sweep);

/// Plans the timed entries of a finished sweep again, and gives their rows counters; the control and the copies get
/// none. No profiler has been loaded while times were taken. Returns why it had to stop, or nothing.
std::string add_counters(std::vector<Row>& rows, const std::vector<Contest>& contests, const Sweep& sweep,
                         const std::function<Profiler(int)>& open = cupti_profiler);

}  // namespace texfft::perf
