#include <texfft/perf/record/record.hpp>

#include <cstring>
#include <fstream>

#include <texfft/perf/record/json.hpp>

namespace texfft::perf {
namespace {

namespace fs = std::filesystem;
using detail::concat;

constexpr int kSchema = 1;

Json case_json(const Case& subject) {
  Json json = {
      {"op", word_for(subject.op)}, {"precision", word_for(subject.precision)}, {"shape", subject.shape},
      {"batch", subject.batch},     {"placement", word_for(subject.placement)}, {"regime", word_for(subject.regime)}};
  if (!subject.filter.empty()) json["filter"] = subject.filter;
  if (subject.interleaved) json["interleaved"] = true;
  return json;
}

Json accuracy_json(const Accuracy& accuracy) {
  Json json = {{"l2", rounded(accuracy.l2)},
               {"limit", rounded(accuracy.limit)},
               {"reference", accuracy.reference},
               {"scalars", accuracy.scalars}};
  if (accuracy.whole) json["whole"] = rounded(*accuracy.whole);
  return json;
}

/// `text` without the folder of the row's twiddle source.
std::string without_folder(std::string text, const Row& row) {
  const std::string name = fs::path(row.label.twiddles).filename();
  if (name == row.label.twiddles) return text;
  for (std::size_t at = 0; (at = text.find(row.label.twiddles, at)) != std::string::npos;) {
    text.replace(at, row.label.twiddles.size(), name);
  }
  return text;
}

Json row_json(const Row& row) {
  Json json = {{"group", row.group}, {"case", case_json(row.subject)}};
  const auto add_text = [&](const char* key, const std::string& text) {
    if (!text.empty()) json[key] = without_folder(text, row);
  };
  add_text("contender", row.label.contender);
  add_text("variant", row.label.variant);
  add_text("twiddles", row.label.twiddles);
  add_text("fetch", row.label.fetch);
  add_text("status", word_for(row.status));
  add_text("reason", row.reason);
  if (row.ok()) json["ms"] = timing_json(row.timing);
  if (row.accuracy) json["error"] = accuracy_json(*row.accuracy);
  if (row.planning) {
    json["plan"] = {{"ms", rounded(row.planning->ms)}, {"threads", row.planning->threads}};
    json["workspace_bytes"] = row.costs.workspace_bytes;
  }
  if (const auto& table = row.costs.table) {
    json["table"] = {{"bytes", table->bytes},
                     {"read_bytes", table->read_bytes},
                     {"build_ms", rounded(table->build_ms)},
                     {"error", rounded(table->error)}};
  }
  if (row.costs.registers > 0) {
    json["registers"] = row.costs.registers;
    json["local_bytes"] = row.costs.local_bytes;
  }
  add_text("schedule", row.costs.schedule);
  json.update(readings_json(row));
  return json;
}

Json run_json(const RunInfo& run) {
  Json json = {{"commit", run.commit},     {"command", run.command},          {"date", run.date}, {"seed", run.seed},
               {"complete", run.complete}, {"seconds", rounded(run.seconds)}, {"cpu", run.cpu},   {"cores", run.cores}};
  if (run.gpu.empty()) return json;
  json.update(Json{{"gpu", run.gpu},
                   {"architecture", run.architecture},
                   {"driver", run.driver},
                   {"cuda", run.cuda},
                   {"cufft", run.cufft},
                   {"kernel_cache", run.warm_cache ? "warm" : "cold"}});
  if (!run.limits.empty()) json["limits"] = run.limits;
  if (run.saved_tuning) json["saved_tuning"] = true;
  if (!run.no_counters.empty()) json["no_counters"] = run.no_counters;
  return json;
}

Row parse_row(const Json& json) {
  const Json& subject = json.at("case");
  Row row{
      .group = integer_of<int>(json.at("group")),
      .subject = {.op = word_at<Op>(subject, "op"),
                  .precision = word_at<Precision>(subject, "precision"),
                  .shape = shape_of(subject.at("shape")),
                  .batch = integer_of(subject.at("batch")),
                  .placement = word_at<Placement>(subject, "placement"),
                  .regime = word_at<Regime>(subject, "regime"),
                  .filter = shape_of(subject.value("filter", Json::array())),
                  .interleaved = subject.value("interleaved", false)},
      .label = {json.at("contender"), json.value("variant", ""), json.value("twiddles", ""), json.value("fetch", "")},
      .status = word_at<Status>(json, "status")};
  if (!row.ok()) return row;
  row.timing.samples = json.at("ms").at("samples").get<std::vector<double>>();
  if (row.timing.samples.empty() || std::ranges::min(row.timing.samples) <= 0) {
    throw InvalidArgument(concat(describe(row.subject), " needs samples, all above zero"));
  }
  return row;
}

/// A row of a scaling study, as one of a sweep. Its variant says how the work was shared.
Row parse_shared_row(Json json) {
  std::vector<std::string> words;
  for (const char* key : {"scaling", "placement", "workload", "gpus", "memory_budget"}) {
    if (json.contains(key)) words.push_back(json[key].is_string() ? json[key].get<std::string>() : dump(json[key]));
  }
  const Case usual;
  json["case"] = {
      {"op", word_for(usual.op)},  {"precision", word_for(usual.precision)}, {"shape", json.at("shape")},
      {"batch", json.at("batch")}, {"placement", word_for(usual.placement)}, {"regime", word_for(usual.regime)}};
  json.update(
      Json{{"group", 0}, {"contender", json.value("contender", "texfft")}, {"variant", detail::join(words, " ")}});
  return parse_row(json);
}

}  // namespace

std::string to_json(const Record& record) {
  std::vector<std::string> rows;
  rows.reserve(record.rows.size());
  for (const Row& row : record.rows) rows.push_back(dump(row_json(row)));
  std::string text =
      concat("{\"schema\":", kSchema, ",\"suite\":", dump(record.suite), ",\n\"run\":", dump(run_json(record.run)));
  const auto add = [&](const Section& list) {
    text += concat(",\n", dump(list.name), ":[\n", detail::join(list.items, ",\n"), "\n]");
  };
  add({"rows", rows});
  for (const Section& section : record.sections) add(section);
  return text + "}\n";
}

Record read_record(const fs::path& path) {
  std::ifstream file(path);
  if (!file) throw InvalidArgument(concat(path.string(), ": ", std::strerror(errno)));
  try {
    const Json json = Json::parse(file);
    if (json.at("schema") != kSchema) throw InvalidArgument(concat("its format version is ", dump(json.at("schema"))));
    const Json& run = json.at("run");
    Record record{json.at("suite"), {.commit = run.at("commit"), .cpu = run.at("cpu"), .gpu = run.value("gpu", "")}};
    for (const Json& row : json.at("rows")) record.rows.push_back(parse_row(row));
    for (const char* list : {"scaling", "workloads"}) {
      for (const Json& row : json.value(list, Json::array())) record.rows.push_back(parse_shared_row(row));
    }
    return record;
  } catch (const std::exception& error) {
    throw InvalidArgument(concat(path.string(), ": not a benchmark record of version ", kSchema, ": ", error.what()));
  }
}

}  // namespace texfft::perf
