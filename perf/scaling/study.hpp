#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/sharing.hpp>
#include <texfft/perf/record/json.hpp>
#include <texfft/perf/scaling/stage_model.hpp>
#include <texfft/perf/scaling/workloads.hpp>

/// `texfft bench multigpu`. Every transform is forward, complex and in single precision. Times are by the host's clock,
/// from the start of a call until its output is complete.
namespace texfft::perf {

struct StudyRequest {
  std::vector<int> gpus;  ///< one may be listed more than once, to rehearse
  Index length = 4096;
  Index batch = 32768;  ///< for strong scaling; weak scaling gives a quarter of it to each GPU
  Index edge = 512;     ///< of the cube that is transformed by slabs; the long transform is about as large
  int samples = 11;
  std::vector<std::string> placements;  ///< by `name_of`; none means all

  bool operator==(const StudyRequest&) const = default;
};

/// Where the arrays lie.
enum class Site { resident, one_gpu, pinned, pageable, slabs_natural, slabs_transposed, long_natural, long_transposed };

inline Workload workload_at(Site site) {
  if (site >= Site::long_natural) return Workload::long_axis;
  return site >= Site::slabs_natural ? Workload::slabs : Workload::batch;
}

inline Spectrum spectrum_at(Site site) {
  return site == Site::slabs_transposed || site == Site::long_transposed ? Spectrum::transposed : Spectrum::natural;
}

inline constexpr std::string_view kSiteNames[] = {"resident",     "one-gpu",        "pinned",
                                                  "pageable",     "slabs-natural",  "slabs-transposed",
                                                  "long-natural", "long-transposed"};

inline std::string_view name_of(Site site) { return kSiteNames[static_cast<int>(site)]; }

/// An end that is the host is -1.
struct Link {
  int from = 0;
  int to = 0;
  std::string route;
  double gbs = 0;
  double two_way_gbs = 0;  ///< in each direction, while both run
  double message_ms = 0;   ///< of each in a train of the smallest copies
};

struct ScalingRow {
  std::string contender = "texfft";  ///< or "plan", for one Plan on one GPU, or "cufftXt"
  bool weak = false;
  Site site = Site::resident;
  Problem problem;
  GpuList list;

  Status status = Status::ok;
  std::string reason;
  std::vector<double> samples;
  double error = 0;  ///< the relative L2 distance from one Plan's output
  bool reads_peers = false;
  std::optional<double> host_ms;  ///< to enqueue a repeated call on one stream
  /// Of a batch, each with the other left out.
  std::optional<double> compute_ms;
  std::optional<double> transfer_ms;
  /// How much of the first GPU's free memory the plan took, where it had a budget.
  std::optional<Index> device_bytes;
  /// Throughput over the best single GPU's: one Plan's or, for arrays on the host, the same pipeline's.
  std::optional<double> speedup;

  [[nodiscard]] double ms() const { return quartiles(samples).median; }
  [[nodiscard]] Index bytes() const;  ///< of the input
  [[nodiscard]] double gbs() const { return static_cast<double>(bytes()) / ms() / 1e6; }
  [[nodiscard]] bool shares_a_gpu() const;
  [[nodiscard]] bool on_host() const { return site == Site::pinned || site == Site::pageable; }
};

/// The cube on two GPUs, by both routes.
struct PairCheck {
  ScalingRow reads;
  ScalingRow copies;

  /// Why the pair should not read each other's memory, or nothing.
  [[nodiscard]] std::string objection() const;
};

struct Study {
  StudyRequest request;
  std::vector<Link> links;
  std::vector<PairCheck> pairs;
  std::vector<ScalingRow> rows;
  /// What a repeated call on eight shards adds to the time of their work, in a train of such calls.
  double call_ms = 0;
  /// Of the first GPU, if the transform could be measured.
  std::optional<PassRates> slab_passes;
  std::optional<PassRates> long_passes;

  /// The fastest row of a single GPU that `row` is measured against, or null.
  [[nodiscard]] const ScalingRow* baseline(const ScalingRow& row) const;
  /// Whether no pair among `gpus` has an objection.
  [[nodiscard]] bool may_read(const std::vector<int>& gpus) const;
  /// Between the host and the first GPU.
  [[nodiscard]] const Link& host_link() const { return links.front(); }
};

/// Throws InvalidArgument for a bad request. A row that fails stays, with its status. `on_progress` is called after
/// each.
Study run_study(const StudyRequest& request, const std::function<void(const Study&)>& on_progress);

/// Those of its record, which docs/scaling.md describes.
Json lists_of(const Study& study);

/// The links, the rows and the headline figures, for a terminal.
std::string study_text(const Study& study);

}  // namespace texfft::perf
