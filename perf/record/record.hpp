#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include <texfft/perf/record/json.hpp>

namespace texfft::perf {

/// The results of one run. perf/record/record.schema.json describes its JSON.
struct Record {
  std::string suite;
  Json run;  ///< from `describe_run`
  /// By name, and tidied: `rows`, and what a scaling study has in their place.
  Json lists = {{"rows", Json::array()}};
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// The lists whose items are measurements, each with a status.
inline constexpr const char* kMeasuredLists[] = {"rows", "scaling", "workloads"};
inline constexpr int kSchema = 1;

/// As a record holds it. A twiddle source that is a file appears by its name alone.
Json row_json(const Row& row);

/// One item of a list a line, with the seconds since the start.
std::string to_json(const Record& record);

/// Throws Error if any measurement is wrong or failed.
void refuse_bad(const Record& record);

/// A line for each row that has such readings, after an empty one. Empty if no row has.
std::string counters_table(const std::vector<Row>& rows);
std::string energy_table(const std::vector<Row>& rows);

/// A table of the rows whose time changed beyond the noise, or whose status changed, and a count of the others. Rows
/// match by case and label, and those that are alike in both by their order. Throws InvalidArgument, naming a file.
std::string compare(const std::filesystem::path& before, const std::filesystem::path& after);

}  // namespace texfft::perf
