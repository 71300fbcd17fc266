#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/record/case.hpp>
#include <texfft/perf/record/statistics.hpp>

namespace texfft::perf {

/// Who ran. Only `contender` is always given.
struct Label {
  std::string contender;  ///< such as "texfft", "textbook" or "copy"; all of cuFFT's begin with "cufft"
  std::string variant;    ///< tells apart the set-ups of one contender
  std::string twiddles;
  std::string fetch;

  bool operator==(const Label&) const = default;
};

/// The two contenders that the harness treats apart: one runs on host memory, and the other's result is its input.
inline constexpr const char* kCpu = "cpu";
inline constexpr const char* kCopy = "copy";
/// The variant of an entry that is measured a second time, to show the noise.
inline constexpr const char* kControl = "control";
/// The variant of the study's entries that are there for the size of their table.
inline constexpr const char* kSized = "sized";

enum class Status {
  ok,
  unsupported,  ///< the contender declined the case
  wrong,        ///< its result missed the error limit
  failed,
};

/// How a sample was timed.
enum class Method { events, graph, host_clock };

struct Timing {
  Method method = Method::events;
  int calls = 1;  ///< in each sample
  /// Milliseconds a call, in the order taken.
  std::vector<double> samples;
};

/// Relative L2 errors.
struct Accuracy {
  double l2 = 0;
  double limit = 0;
  std::string reference;
  Index scalars = 0;  ///< how many real numbers of the output `l2` covers
  /// Where `l2` covers a sample: the distance of the whole output from cuFFT's in double.
  std::optional<double> whole;
};

struct TableCosts {
  Index bytes = 0;
  Index read_bytes = 0;  ///< of the sectors that hold the twiddles of the case's stages
  double build_ms = 0;
  double error = 0;  ///< the largest distance of a looked-up twiddle from the true one
};

/// What a contender needs besides its time.
struct Costs {
  std::size_t workspace_bytes = 0;
  std::optional<TableCosts> table;
  /// The most that a thread of any of its kernels uses; no registers means unknown.
  int registers = 0;
  int local_bytes = 0;
  std::string schedule;
  double narrowing = 0;  ///< the relative rounding of a narrow format, which cuFFT suffers in every stage
};

struct Planning {
  double ms = 0;
  int threads = 1;  ///< how many plans were being built at once
};

struct Clocks {
  int sm_mhz = 0;
  int memory_mhz = 0;
};

/// Of the whole board, while it repeats one call without a pause.
struct Energy {
  double watts = 0;
  double call_ms = 0;  ///< in that run, which a power limit may slow
  Clocks clocks;
};

/// Hardware counters over one call: docs/counters.md names the metric behind each.
struct Counters {
  /// None without such reads.
  std::optional<double> texture_hit_rate, l1_hit_rate;
  double l2_bytes = 0, dram_bytes = 0;
  double instructions = 0, texture_requests = 0, constant_requests = 0;
  /// The fraction of cycles in which each is busy.
  double issue_busy = 0, lsu_busy = 0, texture_busy = 0;
  /// The commonest reason for a warp not to issue, and its share of all warps' cycles.
  std::string stall;
  double stall_share = 0;
};

/// One contender's result on one case.
struct Row {
  /// Rows of a group were measured together. They share their case, but that the CPU's may be smaller.
  int group = 0;
  Case subject;
  Label label;
  Status status = Status::ok;
  std::string reason;
  Timing timing;
  std::optional<Accuracy> accuracy;
  std::optional<Planning> planning;
  Costs costs;
  std::optional<Clocks> clocks;  ///< while the group was timed
  std::optional<Energy> energy;
  std::optional<Counters> counters;

  [[nodiscard]] bool ok() const { return status == Status::ok; }
  /// How often a call transforms each array.
  [[nodiscard]] int repeats() const {
    return subject.regime == Regime::on_chip && label.contender != kCopy ? kOnChipTransforms : 1;
  }
  /// The median, of a row that is ok.
  [[nodiscard]] double ms() const { return quartiles(timing.samples).median; }
};

/// "texfft texture1d each"
std::string describe(const Label& label);

/// Calls `work`, and turns what it throws into the `status` and `reason` of any kind of row.
void attempt(auto& row, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    constexpr std::size_t kLongestReason = 1000;  // a compiler's log runs to pages, and its start says what matters
    row.status = dynamic_cast<const Unsupported*>(&error) != nullptr ? Status::unsupported : Status::failed;
    row.reason = std::string_view(error.what()).substr(0, kLongestReason);
  }
}

/// Stores the accuracy, and marks the row wrong unless it is within its limit.
void judge(Row& row, const Accuracy& accuracy);

/// Of a row with energy: a call's, over its batch and its repeats on chip.
double joules_per_transform(const Row& row);

}  // namespace texfft::perf
