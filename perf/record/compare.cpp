#include <texfft/perf/record/record.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include <texfft/perf/record/table.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

/// Two runs of one program on one GPU differ by about this fraction, however steady the samples of each.
constexpr double kRunNoise = 0.02;

/// What a comparison needs of a record. Of a row, that is its group, case, label, status and samples.
struct Results {
  std::string origin;
  std::vector<Row> rows;
};

Case case_of(const Json& json) {
  return {.op = word_at<Op>(json, "op"),
          .precision = word_at<Precision>(json, "precision"),
          .shape = shape_of(json.at("shape")),
          .batch = integer_of(json.at("batch")),
          .placement = word_at<Placement>(json, "placement"),
          .regime = word_at<Regime>(json, "regime"),
          .filter = shape_of(json.value("filter", Json::array())),
          .interleaved = json.value("interleaved", false),
          .name = json.value("name", "")};
}

Row sweeps_row(const Json& json) {
  return {integer_of<int>(json.at("group")),
          case_of(json.at("case")),
          {json.at("contender"), json.value("variant", ""), json.value("twiddles", ""), json.value("fetch", "")}};
}

/// The variant of a scaling study's row says how the work was shared.
Row studys_row(const Json& json) {
  Cells words;
  for (const char* key : {"scaling", "placement", "workload", "gpus", "memory_budget"}) {
    if (json.contains(key)) words.push_back(json[key].is_string() ? json[key].get<std::string>() : dump(json[key]));
  }
  return {.subject = {.shape = shape_of(json.at("shape")), .batch = integer_of(json.at("batch"))},
          .label = {json.value("contender", "texfft"), detail::join(words, " ")}};
}

Row row_of(const Json& json) {
  Row row = json.contains("scaling") ? studys_row(json) : sweeps_row(json);
  row.status = word_at<Status>(json, "status");
  if (!row.ok()) return row;
  json.at("ms").at("samples").get_to(row.timing.samples);
  if (row.timing.samples.empty() || std::ranges::min(row.timing.samples) <= 0) {
    throw InvalidArgument(concat(describe(row.subject), " needs samples, all above zero"));
  }
  return row;
}

Results read_results(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw InvalidArgument(concat(path.string(), ": ", std::strerror(errno)));
  try {
    const Json json = Json::parse(file);
    if (json.at("schema") != kSchema) throw InvalidArgument(concat("its format version is ", dump(json.at("schema"))));
    const Json& run = json.at("run");
    const Cells facts = {json.at("suite"), run.at(run.contains("gpu") ? "gpu" : "cpu"), run.at("commit")};
    Results results = {fmt::format("{} on {}, commit {}", facts[0], facts[1], facts[2])};
    for (const char* list : kMeasuredLists) {
      for (const Json& row : json.value(list, Json::array())) results.rows.push_back(row_of(row));
    }
    return results;
  } catch (const std::exception& error) {
    throw InvalidArgument(concat(path.string(), ": not a benchmark record of version ", kSchema, ": ", error.what()));
  }
}

/// How far the group's control lies from its twin, which is its first row, as a fraction; 0 without one.
double control_gap(const std::vector<Row>& rows, int group) {
  const Row& twin = *std::ranges::find(rows, group, &Row::group);
  for (const Row& control : rows) {
    if (control.group == group && control.label.variant == kControl && control.ok() && twin.ok())
      return std::max(control.ms(), twin.ms()) / std::min(control.ms(), twin.ms()) - 1;
  }
  return 0;
}

}  // namespace

std::string compare(const std::filesystem::path& before, const std::filesystem::path& after) {
  const Results first = read_results(before);
  const Results second = read_results(after);
  std::vector<Row> unmatched = second.rows;
  std::vector<Cells> changes;
  for (const Row& a : first.rows) {
    const auto match =
        std::ranges::find_if(unmatched, [&](const Row& b) { return b.subject == a.subject && b.label == a.label; });
    if (match == unmatched.end()) continue;
    const Row b = std::move(*match);
    unmatched.erase(match);
    std::string change;
    if (a.ok() && b.ok()) {
      const double noise = std::max({kRunNoise, control_gap(first.rows, a.group), control_gap(second.rows, b.group)});
      if (!differ(quartiles(a.timing.samples), quartiles(b.timing.samples), noise)) continue;
      const double ratio = a.ms() / b.ms();
      change = fmt::format("{:.2f}x {}", std::max(ratio, 1 / ratio), ratio > 1 ? "faster" : "slower");
    } else if (a.status == b.status) {
      continue;
    }
    changes.push_back({describe(a.subject), describe(a.label), time_text(&a), time_text(&b), change});
  }
  const std::size_t shared = second.rows.size() - unmatched.size();
  return fmt::format("A: {}\nB: {}\n{}{} changed, {} the same within the noise, {} only in A, {} only in B\n",
                     first.origin, second.origin, lay_out({"case", "contender", "A ms", "B ms", "B is"}, changes, 2),
                     changes.size(), shared - changes.size(), first.rows.size() - shared, unmatched.size());
}

}  // namespace texfft::perf
