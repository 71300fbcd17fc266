#include <texfft/perf/scaling/study.hpp>

#include <algorithm>
#include <set>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/perf/scaling/testbed.hpp>

namespace texfft::perf {
namespace {

using Gpus = std::vector<int>;

/// How many shards share the first GPU in the rows that show what sharing out costs.
constexpr int kShards = 4;
constexpr Index kBudgetsPerBatch = 10;
constexpr Index kShortestLong = 4096;

/// Each GPU alone; the first 2, 4, 8... and all; and, for strong scaling, the first listed kShards times.
std::vector<Gpus> lists_of(const Gpus& gpus, bool weak) {
  std::vector<Gpus> lists;
  for (const int gpu : gpus) lists.push_back({gpu});
  for (Index count = 2; count < 2 * std::ssize(gpus); count *= 2) {
    lists.emplace_back(gpus.begin(), gpus.begin() + std::min(count, std::ssize(gpus)));
  }
  if (!weak) lists.emplace_back(kShards, gpus.front());
  return lists;
}

Problem cube_of(const StudyRequest& request) { return {.shape = Shape(3, request.edge)}; }

Problem long_axis_of(const StudyRequest& request) {
  return {.shape = {std::clamp(detail::ceil_power_of_two(product(cube_of(request).shape)), kShortestLong,
                               detail::kMaxLength)}};
}

/// Rows of one problem are neighbours.
std::vector<ScalingRow> rows_of(const StudyRequest& request) {
  std::vector<ScalingRow> rows;
  const auto add = [&](bool weak, const Problem& problem, const Gpus& gpus, const std::vector<Site>& sites) {
    const bool alone = gpus.size() == 1;
    if (alone) rows.push_back({"plan", weak, sites.front(), problem, {gpus}});
    for (const Site site : sites) {
      if (!alone || workload_at(site) == Workload::batch) rows.push_back({"texfft", weak, site, problem, {gpus}});
    }
    if (!alone) rows.push_back({"cufftXt", weak, sites.front(), problem, {gpus}});
  };
  const std::vector<Site> batch_sites = {Site::resident, Site::one_gpu, Site::pinned, Site::pageable};
  const Problem batch = {.shape = {request.length}, .batch = request.batch};
  for (const Gpus& gpus : lists_of(request.gpus, false)) add(false, batch, gpus, batch_sites);
  ScalingRow& budgeted = rows.emplace_back(ScalingRow{"texfft", false, Site::pinned, batch, {{request.gpus.front()}}});
  budgeted.list.memory_budget = budgeted.bytes() / kBudgetsPerBatch;
  for (const Gpus& gpus : lists_of(request.gpus, true)) {
    add(true, {.shape = batch.shape, .batch = detail::ceil_div(batch.batch, 4) * std::ssize(gpus)}, gpus, batch_sites);
  }
  for (const Gpus& gpus : lists_of(request.gpus, false)) {
    add(false, cube_of(request), gpus, {Site::slabs_transposed, Site::slabs_natural});
  }
  for (const Gpus& gpus : lists_of(request.gpus, false)) {
    add(false, long_axis_of(request), gpus, {Site::long_transposed, Site::long_natural});
  }
  return rows;
}

void check_request(const StudyRequest& request) {
  if (request.gpus.empty()) throw Unsupported("the study needs a GPU, and CUDA finds none");
  if (std::set(request.gpus.begin(), request.gpus.end()).size() < request.gpus.size()) {
    throw InvalidArgument(detail::concat("the GPUs (", detail::join(request.gpus), ") must all be different"));
  }
  if (request.batch < 1 || request.edge < 2) {
    throw InvalidArgument(detail::concat("the batch is ", request.batch, " and the edge ", request.edge,
                                         ", but they must be at least 1 and 2"));
  }
  output_shape(Problem{.shape = {request.length}, .batch = request.batch});
  output_shape(cube_of(request));
}

void measure(ScalingRow& row, const Testbed& testbed) {
  const auto own = row.contender == "plan" ? measure_plan : measure_texfft;
  attempt(row, [&] { (row.contender == "cufftXt" ? measure_cufft_xt : own)(row, testbed); });
}

double call_ms(const StudyRequest& request, const Testbed& testbed) {
  const MultiPlan plan({.shape = {request.length}, .batch = kShards}, {Gpus(kShards, request.gpus.front())});
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  return testbed.median_ms([&] { plan.forward(input, output); }) / kShards;
}

/// A small transform by slabs that is only enqueued. The streams are waited for outside the time.
double issue_ms(const StudyRequest& request, const Testbed& testbed) {
  const Problem problem = {.shape = Shape(3, kShards)};
  const MultiPlan plan(problem, {Gpus(kShards, request.gpus.front())}, {}, Spectrum::transposed, 1);
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  const std::vector<Stream> streams(kShards);
  const auto wait = [&] { detail::await_default_stream(request.gpus.front()); };
  const double ms = quartiles(testbed.time([&] { plan.forward(input, output, streams); }, wait)).median;
  wait();
  return ms / (kShards * (2 + kShards));  // each has two kernels, and a copy for each
}

void measure_passes(Study& study, const Testbed& testbed) {
  for (const ScalingRow& row : study.rows) {
    if (row.contender != "texfft" || !row.shares_a_gpu() || row.status != Status::ok) continue;
    if (row.site != Site::slabs_transposed && row.site != Site::long_transposed) continue;
    (row.site == Site::slabs_transposed ? study.slab_passes : study.long_passes) =
        perf::measure_passes(row.problem, Spectrum::transposed, {.device = Device::gpu(row.list.gpus.front())},
                             testbed.input(row.site), [&](const auto& call) { return testbed.median_ms(call); });
  }
}

}  // namespace

Index ScalingRow::bytes() const {
  return problem.batch * product(problem.shape) * static_cast<Index>(detail::input_type(problem).bytes());
}

bool ScalingRow::shares_a_gpu() const { return std::set(list.gpus.begin(), list.gpus.end()).size() < list.gpus.size(); }

const ScalingRow* Study::baseline(const ScalingRow& row) const {
  const ScalingRow* best = nullptr;
  for (const ScalingRow& other : rows) {
    const bool alike = other.weak == row.weak && workload_at(other.site) == workload_at(row.site) &&
                       (row.on_host() ? other.site == row.site : other.contender == "plan");
    if (!alike || other.status != Status::ok || other.list.gpus.size() > 1) continue;
    if (best == nullptr || other.gbs() > best->gbs()) best = &other;
  }
  return best;
}

Study run_study(const StudyRequest& request) {
  check_request(request);
  Study study = {.request = request, .rows = rows_of(request)};
  const int first = Device::gpu(request.gpus.front()).ordinal();
  const detail::DeviceGuard guard(first);
  Testbed testbed(first, std::ranges::max(study.rows, {}, &ScalingRow::bytes).bytes(), request.samples);
  study.links = measure_links(request.gpus, testbed);
  study.call_ms = call_ms(request, testbed);
  study.issue_ms = issue_ms(request, testbed);

  std::optional<Plan> reference;  // it also keeps the first GPU's kernels loaded from row to row
  std::optional<double> resident_ms;
  for (ScalingRow& row : study.rows) {
    if (!reference || reference->problem().shape != row.problem.shape ||
        reference->problem().batch != row.problem.batch) {
      testbed.expect(reference.emplace(row.problem));
    }
    measure(row, testbed);
    // A list's resident row comes before those that add copies to the same kernels.
    if (row.site == Site::resident) resident_ms = row.compute_ms;
    if (!row.compute_ms && row.transfer_ms && row.list.memory_budget == 0) row.compute_ms = resident_ms;
  }
  for (ScalingRow& row : study.rows) {
    const ScalingRow* baseline = study.baseline(row);
    if (row.status == Status::ok && baseline != nullptr) row.speedup = row.gbs() / baseline->gbs();
  }
  measure_passes(study, testbed);
  return study;
}

}  // namespace texfft::perf
