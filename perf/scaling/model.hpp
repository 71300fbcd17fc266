#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <texfft/perf/scaling/study.hpp>

namespace texfft::perf {

/// One transform's break-even is sought among these powers of two of points.
inline constexpr int kFewestPoints = 12;
inline constexpr int kMostPoints = 34;
inline constexpr double kPointBytes = 8;

/// The time of a call on p GPUs, for `bytes` of input:
///
///     resident        bytes / (p kernel)
///     from one GPU    the larger of that and bytes (p - 1) / (p link): all other shares cross its one link
///     from the host   the larger of that and bytes / (p link): each GPU has its own link, and the host keeps up
///
/// plus, on several, the cost of a call. One transform on several GPUs takes what `modelled_ms` finds from its stages.
struct ScalingModel {
  Site site = Site::resident;
  std::string link;
  bool link_stated = false;  ///< by its maker, and not measured
  double link_gbs = 0;       ///< in each direction, while both run
  double kernel_gbs = 0;
  double call_ms = 0;
  bool ranks = false;
  bool reads_peers = false;  ///< up to as many as a kernel can
  /// For one transform. The link and the driver are those above.
  StageRates stages;

  [[nodiscard]] double ms(double bytes, int gpus) const {
    const double call = gpus > 1 ? call_ms : 0;
    if (workload_at(site) == Workload::batch) return bytes * ms_per_byte(gpus) + call;
    StageRates rates = stages;
    rates.link_gbs = link_gbs;
    rates.driver = ranks ? detail::multi::Driver::ranks : detail::multi::Driver::one_thread;
    const Problem problem = problem_of(workload_at(site), std::llround(bytes / kPointBytes));
    auto slabs = slabs_of(problem, std::vector<double>(gpus, 1), spectrum_at(site), rates.driver);
    if (slabs) slabs->reads_peers = reads_peers && gpus <= detail::kMostShards;
    return call + (slabs ? modelled_ms(*slabs, rates) : bytes / kernel_gbs / 1e6);
  }

  /// The input from which `gpus` are faster than one; for one transform, a power of two. None if they never are.
  [[nodiscard]] std::optional<double> break_even_bytes(int gpus) const {
    if (workload_at(site) == Workload::batch) {
      const double gain = ms_per_byte(1) - ms_per_byte(gpus);
      return gain > 0 ? std::optional(call_ms / gain) : std::nullopt;
    }
    const auto bytes = [](int exponent) { return std::ldexp(kPointBytes, exponent); };
    const auto wins = [&](int exponent) { return ms(bytes(exponent), gpus) < ms(bytes(exponent), 1); };
    if (!wins(kMostPoints)) return {};
    int low = kFewestPoints;
    for (int high = kMostPoints; low < high;) {
      const int middle = (low + high) / 2;
      wins(middle) ? high = middle : low = middle + 1;
    }
    return bytes(low);
  }

  [[nodiscard]] double ms_per_byte(int gpus) const {
    const double compute = 1e-6 / kernel_gbs / gpus;
    if (site == Site::resident) return compute;
    const double crossing = 1e-6 / link_gbs / gpus;
    if (site == Site::pinned) return std::max(compute, crossing);
    return std::max(compute, crossing * (gpus - 1));
  }
};

/// A model, and the single GPU's row that gave its kernel's rate.
struct FedModel {
  ScalingModel model;
  const ScalingRow* plan;
};

/// In each direction. Fourth-generation NVLink delivers this much of its nominal 450 GB/s. NDR InfiniBand is 400
/// Gbit/s.
inline constexpr double kNvlinkGbs = 370;
inline constexpr double kInfinibandGbs = 50;

/// The slowest link between two GPUs, or null.
inline const Link* slowest_link(const Study& study) {
  const Link* slowest = nullptr;
  for (const Link& link : study.links) {
    if (link.from < 0 || link.to < 0 || link.from == link.to) continue;
    if (slowest == nullptr || link.two_way_gbs < slowest->two_way_gbs) slowest = &link;
  }
  return slowest;
}

/// For each site, on the links that were measured and on NVLink and InfiniBand as stated.
inline std::vector<FedModel> models_of(const Study& study) {
  std::vector<ScalingModel> between_gpus = {
      {.link = "nvlink", .link_stated = true, .link_gbs = kNvlinkGbs, .reads_peers = true}};
  const Link* slowest = slowest_link(study);
  if (slowest != nullptr) {
    between_gpus.push_back(
        {.link = slowest->route, .link_gbs = slowest->two_way_gbs, .reads_peers = study.may_read(study.request.gpus)});
  }
  const auto own = std::ranges::find_if(study.links, [](const Link& link) { return link.from == link.to; });
  std::vector<FedModel> models;
  const auto add = [&](Site site, const std::vector<ScalingModel>& links,
                       std::optional<PassRates> passes = PassRates{}) {
    const ScalingRow* plan = study.baseline({.site = workload_at(site) == Workload::batch ? Site::resident : site});
    if (plan == nullptr || !passes) return;
    for (ScalingModel model : links) {
      model.site = site;
      model.kernel_gbs = plan->gbs();
      model.call_ms = study.call_ms;
      model.stages = {.pass_gbs = *passes,
                      .own_gbs = own->gbs,
                      .latency_ms = (slowest != nullptr ? *slowest : *own).message_ms,
                      .issue_ms = own->message_ms};
      models.push_back({model, plan});
    }
  };
  add(Site::resident, {{.link = "none"}});
  add(Site::one_gpu, between_gpus);
  add(Site::pinned, {{.link = "host", .link_gbs = study.host_link().two_way_gbs}});
  between_gpus.push_back({.link = "infiniband", .link_stated = true, .link_gbs = kInfinibandGbs, .ranks = true});
  add(Site::slabs_transposed, between_gpus, study.slab_passes);
  add(Site::long_transposed, between_gpus, study.long_passes);
  return models;
}

}  // namespace texfft::perf
