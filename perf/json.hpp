#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include <texfft/perf/row.hpp>

/// How every record writes its numbers and its times.
namespace texfft::perf {

using Json = nlohmann::ordered_json;

/// Null unless finite.
Json rounded(double value, int digits = 3);

/// On one line.
std::string dump(const Json& json);

Json timing_json(const Timing& timing);

/// The row's `clocks`, `energy` and `counters`, where it has them.
Json readings_json(const Row& row);

}  // namespace texfft::perf
