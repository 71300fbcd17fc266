#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <texfft/core/cuda.hpp>
#include <texfft/perf/record/table.hpp>
#include <texfft/perf/scaling/model.hpp>

namespace texfft::perf {
namespace {

constexpr int kMostModelledGpus = 64;

Json gpu_json(int gpu) {
  cudaDeviceProp properties{};
  detail::check(cudaGetDeviceProperties(&properties, gpu), "asking about a GPU");
  return {{"gpu", gpu},
          {"name", properties.name},
          {"pci", {properties.pciDomainID, properties.pciBusID, properties.pciDeviceID}},
          {"memory_bytes", properties.totalGlobalMem},
          {"copy_engines", properties.asyncEngineCount}};
}

Json link_json(const Link& link) {
  const auto end = [](int gpu) { return gpu < 0 ? Json("host") : Json(gpu); };
  return {{"from", end(link.from)},          {"to", end(link.to)},           {"route", link.route}, {"gbs", link.gbs},
          {"two_way_gbs", link.two_way_gbs}, {"message_ms", link.message_ms}};
}

Json scaling_json(const ScalingRow& row) {
  Json json = {{"contender", row.contender},       {"scaling", row.weak ? "weak" : "strong"},
               {"placement", name_of(row.site)},   {"shape", row.problem.shape},
               {"batch", row.problem.batch},       {"gpus", row.list.gpus},
               {"shared_gpu", row.shares_a_gpu()}, {"status", word_for(row.status)}};
  if (row.list.memory_budget > 0) json["memory_budget"] = row.list.memory_budget;
  if (row.status != Status::ok) {
    json["reason"] = row.reason;
    return json;
  }
  if (row.contender == "texfft" && workload_at(row.site) != Workload::batch)
    json["exchange"] = row.reads_peers ? "reads" : "copies";
  json["ms"] = timing_json({.method = Method::host_clock, .samples = row.samples});
  json.update({{"distance", row.error},
               {"host_ms", row.host_ms},
               {"compute_ms", row.compute_ms},
               {"transfer_ms", row.transfer_ms},
               {"device_bytes", row.device_bytes},
               {"speedup", row.speedup}});
  return json;
}

Json pair_json(const PairCheck& pair) {
  return {{"objection", pair.objection()}, {"reads", scaling_json(pair.reads)}, {"copies", scaling_json(pair.copies)}};
}

/// A break-even that never comes is infinite.
Json point_json(const ScalingModel& model, const ScalingRow& plan, int gpus) {
  const auto bytes = static_cast<double>(plan.bytes());
  const std::optional<double> even = model.break_even_bytes(gpus);
  Json json = {{"gpus", gpus},
               {"ms", model.ms(bytes, gpus)},
               {"speedup", model.ms(bytes, 1) / model.ms(bytes, gpus)},
               {"weak_speedup", gpus * model.ms(bytes / 4, 1) / model.ms(gpus * bytes / 4, gpus)},
               {"break_even_bytes", even.value_or(HUGE_VAL)}};
  if (workload_at(model.site) == Workload::batch) {
    const double row_bytes = bytes / static_cast<double>(plan.problem.batch);
    json["break_even_batch"] =
        even ? Json(std::max<Index>(gpus, std::llround(std::ceil(*even / row_bytes)))) : Json(HUGE_VAL);
  }
  return json;
}

Json model_json(const FedModel& fed) {
  const ScalingModel& model = fed.model;
  Json json = {{"modelled", true},           {"placement", name_of(model.site)},
               {"link", model.link},         {"link_stated", model.link_stated},
               {"link_gbs", model.link_gbs}, {"kernel_gbs", model.kernel_gbs},
               {"call_ms", model.call_ms},   {"ranks", model.ranks}};
  if (workload_at(model.site) != Workload::batch) {
    json.update({{"pass_gbs", model.stages.pass_gbs},
                 {"reads_peers", model.reads_peers},
                 {"message_ms", model.stages.latency_ms},
                 {"issue_ms", model.stages.issue_ms}});
  }
  for (int gpus = 2; gpus <= kMostModelledGpus; gpus *= 2) json["points"].push_back(point_json(model, *fed.plan, gpus));
  return json;
}

Json list_of(const auto& items, auto item_json) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(tidied(item_json(item)));
  return list;
}

std::string headline(const ScalingRow& row, const Link& host) {
  if (row.weak || row.status != Status::ok || row.site != Site::pinned || row.list.gpus != std::vector{host.to})
    return "";
  return fmt::format("The host pipeline reaches {:.3f} of the two-way pinned copy rate{}.\n",
                     row.gbs() / host.two_way_gbs,
                     row.device_bytes ? fmt::format(", in {} bytes of the GPU", *row.device_bytes) : "");
}

}  // namespace

Json lists_of(const Study& study) {
  return {{"gpus", list_of(study.request.gpus, gpu_json)},
          {"links", list_of(study.links, link_json)},
          {"pairs", list_of(study.pairs, pair_json)},
          {"scaling", list_of(study.rows, scaling_json)},
          {"models", list_of(models_of(study), model_json)}};
}

std::string study_text(const Study& study) {
  Json lists = lists_of(study);
  std::string text = fields_table(lists["links"], {"from", "to", "route"}, {"gbs", "two_way_gbs"});
  for (const PairCheck& pair : study.pairs) {
    const std::string why = pair.objection();
    text += fmt::format("GPUs {} {}.\n", detail::join(pair.reads.list.gpus, " and "),
                        why.empty() ? "read each other's memory" : "fall back to copies: " + why);
  }
  for (Json& model : lists["models"]) model.update(Json(model["points"][2]));
  text += fmt::format("\n{}\nModelled, not measured:\n{}\n",
                      fields_table(lists["scaling"], {"scaling", "placement", "contender", "gpus"},
                                   {"ms", "host_ms", "compute_ms", "transfer_ms", "speedup", "memory_budget"}),
                      fields_table(lists["models"], {"placement", "link"},
                                   {"link_stated", "ranks", "gpus", "speedup", "break_even_bytes"}));
  for (const ScalingRow& row : study.rows) text += headline(row, study.host_link());
  return text;
}

}  // namespace texfft::perf
