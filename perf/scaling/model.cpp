#include <texfft/perf/scaling/model.hpp>

#include <algorithm>
#include <cmath>

namespace texfft::perf {
namespace {

/// In each direction: fourth-generation NVLink is 900 GB/s for both together, and NDR InfiniBand 400 Gbit/s.
constexpr double kNvlinkGbs = 450;
constexpr double kInfinibandGbs = 50;

/// One transform's break-even is sought among these powers of two of points.
constexpr int kFewestPoints = 12;
constexpr int kMostPoints = 34;
constexpr double kPointBytes = 8;

/// The slowest link between two GPUs or, with one GPU, its link to the host.
ScalingModel measured_link(const Study& study) {
  const Link* slowest = nullptr;
  for (const Link& link : study.links) {
    if (link.from < 0 || link.to < 0 || link.from == link.to) continue;
    if (slowest == nullptr || link.two_way_gbs < slowest->two_way_gbs) slowest = &link;
  }
  if (slowest == nullptr) return {.link = "host", .link_gbs = study.host_link().two_way_gbs};
  return {.link = slowest->route, .link_gbs = slowest->two_way_gbs};
}

}  // namespace

double ScalingModel::ms_per_byte(int gpus) const {
  const double compute = 1e-6 / kernel_gbs / gpus;
  if (site == Site::resident) return compute;
  const double crossing = 1e-6 / link_gbs / gpus;
  if (site == Site::pinned) return std::max(compute, crossing);
  return std::max(compute, crossing * (gpus - 1));
}

double ScalingModel::ms(double bytes, int gpus, int chunks) const {
  if (workload_at(site) == Workload::batch) return bytes * ms_per_byte(gpus) + start_ms(gpus);
  StageRates rates = stages;
  rates.link_gbs = link_gbs;
  rates.driver = ranks ? detail::multi::Driver::ranks : detail::multi::Driver::one_thread;
  const Problem problem = problem_of(workload_at(site), std::llround(bytes / kPointBytes));
  const auto slabs = slabs_of(problem, std::vector<double>(gpus, 1), spectrum_at(site), rates.driver, chunks);
  return call_ms + (slabs ? modelled_ms(*slabs, rates) : bytes / kernel_gbs / 1e6);
}

std::optional<double> ScalingModel::break_even_bytes(int gpus) const {
  if (workload_at(site) == Workload::batch) {
    const double gain = ms_per_byte(1) - ms_per_byte(gpus);
    return gain > 0 ? std::optional((start_ms(gpus) - start_ms(1)) / gain) : std::nullopt;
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

std::vector<FedModel> models_of(const Study& study) {
  const ScalingModel measured = measured_link(study);
  const ScalingModel nvlink = {.link = "nvlink", .link_stated = true, .link_gbs = kNvlinkGbs};
  const ScalingModel infiniband = {
      .link = "infiniband", .link_stated = true, .link_gbs = kInfinibandGbs, .ranks = true};
  ScalingModel nvlink_ranks = nvlink;
  nvlink_ranks.ranks = true;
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
      model.stages = {.pass_gbs = *passes, .own_gbs = own->gbs, .issue_ms = study.issue_ms};
      models.push_back({model, plan});
    }
  };
  add(Site::resident, {{.link = "none"}, infiniband});
  add(Site::one_gpu, {measured, nvlink});
  add(Site::pinned, {{.link = "host", .link_gbs = study.host_link().two_way_gbs}});
  add(Site::slabs_transposed, {measured, nvlink, nvlink_ranks, infiniband}, study.slab_passes);
  add(Site::long_transposed, {measured, nvlink, nvlink_ranks, infiniband}, study.long_passes);
  return models;
}

}  // namespace texfft::perf
