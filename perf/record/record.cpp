#include <texfft/perf/record/record.hpp>

#include <texfft/perf/record/table.hpp>

namespace texfft::perf {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Accuracy, l2, limit, reference, scalars, whole)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Planning, ms, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableCosts, bytes, read_bytes, build_ms, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clocks, sm_mhz, memory_mhz)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Energy, watts, call_ms, clocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counters, texture_hit_rate, l1_hit_rate, l2_bytes, dram_bytes, instructions,
                                   texture_requests, constant_requests, issue_busy, lsu_busy, texture_busy, stall,
                                   stall_share)

namespace {

using detail::concat;

/// The macros above serve only the kind of JSON that sorts its keys.
Json fields_of(const auto& value) { return nlohmann::json(value); }

Json case_json(const Case& subject) {
  Json json = {
      {"op", word_for(subject.op)}, {"precision", word_for(subject.precision)}, {"shape", subject.shape},
      {"batch", subject.batch},     {"placement", word_for(subject.placement)}, {"regime", word_for(subject.regime)}};
  if (!subject.filter.empty()) json["filter"] = subject.filter;
  if (subject.interleaved) json["interleaved"] = true;
  return json;
}

/// `text` without the folder of the row's twiddle source. Null if it is empty.
Json text_json(std::string text, const Row& row) {
  const std::string& path = row.label.twiddles;
  const std::string name = std::filesystem::path(path).filename();
  for (std::size_t at = 0; name != path && (at = text.find(path, at)) != std::string::npos;) {
    text.replace(at, path.size(), name);
  }
  return text.empty() ? Json() : Json(text);
}

std::string readings_table(const std::vector<Row>& rows, const char* field, const Cells& figures) {
  Json items;
  for (const Row& row : rows) {
    Json readings = row_json(row)[field];
    if (readings.is_null()) continue;
    readings.update(readings.value("clocks", Json::object()));
    readings.update({{"case", describe(row.subject)}, {"contender", describe(row.label)}});
    items.push_back(readings);
  }
  return items.empty() ? "" : "\n" + fields_table(items, {"case", "contender"}, figures);
}

}  // namespace

Json row_json(const Row& row) {
  Json json = {{"group", row.group},
               {"case", case_json(row.subject)},
               {"contender", row.label.contender},
               {"variant", text_json(row.label.variant, row)},
               {"twiddles", text_json(row.label.twiddles, row)},
               {"fetch", text_json(row.label.fetch, row)},
               {"status", word_for(row.status)},
               {"reason", text_json(row.reason, row)},
               {"ms", row.ok() ? timing_json(row.timing) : Json()},
               {"error", fields_of(row.accuracy)},
               {"plan", fields_of(row.planning)},
               {"table", fields_of(row.costs.table)},
               {"schedule", text_json(row.costs.schedule, row)},
               {"clocks", fields_of(row.clocks)},
               {"energy", fields_of(row.energy)},
               {"counters", fields_of(row.counters)}};
  if (row.energy) json["energy"]["joules"] = joules_per_transform(row);
  if (row.planning) json["workspace_bytes"] = row.costs.workspace_bytes;
  if (row.costs.registers > 0)
    json.update({{"registers", row.costs.registers}, {"local_bytes", row.costs.local_bytes}});
  return tidied(std::move(json));
}

std::string to_json(const Record& record) {
  Json run = record.run;
  run["seconds"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - record.start).count();
  std::string text =
      concat("{\"schema\":", kSchema, ",\"suite\":", dump(record.suite), ",\n\"run\":", dump(tidied(run)));
  for (const auto& [name, items] : record.lists.items()) {
    std::vector<std::string> lines(items.size());
    std::ranges::transform(items, lines.begin(), dump);
    text += concat(",\n", dump(name), ":[\n", detail::join(lines, ",\n"), "\n]");
  }
  return text + "}\n";
}

void refuse_bad(const Record& record) {
  std::vector<Status> all;
  for (const char* list : kMeasuredLists) {
    for (const Json& row : record.lists.value(list, Json::array())) all.push_back(word_at<Status>(row, "status"));
  }
  const auto bad = std::ranges::count(all, Status::wrong) + std::ranges::count(all, Status::failed);
  if (bad > 0) throw Error(concat(bad, " of ", all.size(), " rows are wrong or failed"));
}

std::string counters_table(const std::vector<Row>& rows) {
  return readings_table(rows, "counters",
                        {"stall", "stall_share", "texture_hit_rate", "l1_hit_rate", "l2_bytes", "dram_bytes",
                         "instructions", "issue_busy", "lsu_busy", "texture_busy"});
}

std::string energy_table(const std::vector<Row>& rows) {
  return readings_table(rows, "energy", {"joules", "watts", "call_ms", "sm_mhz"});
}

}  // namespace texfft::perf
