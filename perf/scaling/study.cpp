#include <texfft/perf/scaling/study.hpp>

#include <algorithm>
#include <set>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/perf/scaling/testbed.hpp>

namespace texfft::perf {
namespace {

using Gpus = std::vector<int>;

/// The GPUs that the model's cost of a call is measured for.
constexpr int kShards = 8;
/// Reads that are slower than copies by less than this are within the noise.
constexpr double kSlower = 1.05;
constexpr Index kBudgetsPerBatch = 10;
constexpr Index kShortestLong = 4096;

Gpus distinct(const Gpus& gpus) {
  Gpus each;
  std::ranges::copy_if(gpus, std::back_inserter(each), [&](int gpu) { return std::ranges::count(each, gpu) == 0; });
  return each;
}

/// Each GPU alone; the first 2, 4, 8... and all; and, to show what sharing out costs, the first four and eight times.
std::vector<Gpus> gpu_lists(const Gpus& gpus, bool weak) {
  std::vector<Gpus> lists;
  for (const int gpu : distinct(gpus)) lists.push_back({gpu});
  for (Index count = 2; count < 2 * std::ssize(gpus); count *= 2) {
    lists.emplace_back(gpus.begin(), gpus.begin() + std::min(count, std::ssize(gpus)));
  }
  if (!weak && distinct(gpus) == gpus)
    lists.insert(lists.end(), {Gpus(kShards / 2, gpus.front()), Gpus(kShards, gpus.front())});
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
  for (const Gpus& gpus : gpu_lists(request.gpus, false)) add(false, batch, gpus, batch_sites);
  ScalingRow& budgeted = rows.emplace_back(ScalingRow{"texfft", false, Site::pinned, batch, {{request.gpus.front()}}});
  budgeted.list.memory_budget = budgeted.bytes() / kBudgetsPerBatch;
  for (const Gpus& gpus : gpu_lists(request.gpus, true)) {
    add(true, {.shape = batch.shape, .batch = detail::ceil_div(batch.batch, 4) * std::ssize(gpus)}, gpus, batch_sites);
  }
  for (const Gpus& gpus : gpu_lists(request.gpus, false)) {
    add(false, cube_of(request), gpus, {Site::slabs_transposed, Site::slabs_natural});
  }
  for (const Gpus& gpus : gpu_lists(request.gpus, false)) {
    add(false, long_axis_of(request), gpus, {Site::long_transposed, Site::long_natural});
  }
  std::erase_if(rows, [&](const ScalingRow& row) {
    return !request.placements.empty() && row.contender != "plan" &&
           std::ranges::count(request.placements, name_of(row.site)) == 0;
  });
  return rows;
}

void check_request(const StudyRequest& request) {
  if (request.gpus.empty()) throw Unsupported("the study needs a GPU, and CUDA finds none");
  if (request.batch < 1 || request.edge < 2) {
    throw InvalidArgument(detail::concat("the batch is ", request.batch, " and the edge ", request.edge,
                                         ", but they must be at least 1 and 2"));
  }
  output_shape(Problem{.shape = {request.length}, .batch = request.batch});
  output_shape(cube_of(request));
}

void measure(ScalingRow& row, Testbed& testbed) {
  testbed.expect(row.problem);
  const auto own = row.contender == "plan" ? measure_plan : measure_texfft;
  attempt(row, [&] { (row.contender == "cufftXt" ? measure_cufft_xt : own)(row, testbed); });
}

/// An eighth of the batch is one GPU's work of eight. In eight shards, it is started as all of theirs would be.
double call_ms(const StudyRequest& request, const Testbed& testbed) {
  const int gpu = request.gpus.front();
  const auto in_a_train = [&](Index batch, int shards) {
    const MultiPlan plan({.shape = {request.length}, .batch = batch}, {Gpus(shards, gpu)});
    const ShardedArray input = plan.make_input();
    const ShardedArray output = plan.make_output();
    input.copy_from(testbed.input(Site::resident));
    return testbed.train_ms(gpu, [&](Stream stream) { plan.forward(input, output, {stream}); });
  };
  return std::max(
      0.0, in_a_train(detail::ceil_div(request.batch, kShards), kShards) - in_a_train(request.batch, 1) / kShards);
}

/// A GPU makes a pair with itself if it is listed twice.
void check_pairs(Study& study, Testbed& testbed) {
  const Gpus& gpus = study.request.gpus;
  std::set<std::pair<int, int>> pairs;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) pairs.insert(std::minmax(gpus[i], gpus[j]));
  }
  for (const auto& [a, b] : pairs) {
    const ScalingRow row = {.site = Site::slabs_transposed, .problem = cube_of(study.request), .list = {{a, b}}};
    PairCheck& pair = study.pairs.emplace_back(PairCheck{row, row});
    pair.copies.list.read_peers = false;
    measure(pair.copies, testbed);
    measure(pair.reads, testbed);
  }
}

void measure_passes(Study& study, const ScalingRow& row, const Testbed& testbed) {
  if (row.contender != "texfft" || spectrum_at(row.site) != Spectrum::transposed || row.status != Status::ok) return;
  std::optional<PassRates>& rates = row.site == Site::slabs_transposed ? study.slab_passes : study.long_passes;
  if (rates) return;
  rates = perf::measure_passes(row.problem, Spectrum::transposed, {.device = Device::gpu(study.request.gpus.front())},
                               testbed.input(row.site), [&](const auto& call) { return testbed.median_ms(call); });
}

}  // namespace

Index ScalingRow::bytes() const {
  return problem.batch * product(problem.shape) * static_cast<Index>(detail::input_type(problem).bytes());
}

bool ScalingRow::shares_a_gpu() const { return distinct(list.gpus) != list.gpus; }

std::string PairCheck::objection() const {
  if (reads.status != Status::ok) return reads.reason;
  if (!reads.reads_peers) return "there is no peer access";
  return copies.status == Status::ok && reads.ms() > kSlower * copies.ms() ? "reading is slower than copying" : "";
}

bool Study::may_read(const std::vector<int>& gpus) const {
  return std::ranges::all_of(pairs, [&](const PairCheck& pair) {
    const auto is_listed = [&](int gpu) {
      return std::ranges::count(gpus, gpu) >= std::ranges::count(pair.reads.list.gpus, gpu);
    };
    return pair.objection().empty() || !std::ranges::all_of(pair.reads.list.gpus, is_listed);
  });
}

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

Study run_study(const StudyRequest& request, const std::function<void(const Study&)>& on_progress) {
  check_request(request);
  const std::vector<ScalingRow> rows = rows_of(request);
  const int first = Device::gpu(request.gpus.front()).ordinal();
  const detail::DeviceGuard guard(first);
  Testbed testbed(first, std::ranges::max(rows, {}, &ScalingRow::bytes).bytes(), request.samples);
  Study study = {.request = request, .links = measure_links(distinct(request.gpus), testbed)};
  check_pairs(study, testbed);
  study.call_ms = call_ms(request, testbed);
  on_progress(study);
  std::optional<double> resident_ms;
  for (const ScalingRow& next : rows) {
    ScalingRow& row = study.rows.emplace_back(next);
    row.list.read_peers = study.may_read(row.list.gpus);
    measure(row, testbed);
    // A list's resident row comes before those that add copies to the same kernels.
    if (row.site == Site::resident) resident_ms = row.compute_ms;
    if (!row.compute_ms && row.transfer_ms && row.list.memory_budget == 0) row.compute_ms = resident_ms;
    measure_passes(study, row, testbed);
    for (ScalingRow& done : study.rows) {
      const ScalingRow* baseline = study.baseline(done);
      if (done.status == Status::ok && baseline != nullptr) done.speedup = done.gbs() / baseline->gbs();
    }
    on_progress(study);
  }
  return study;
}

}  // namespace texfft::perf
