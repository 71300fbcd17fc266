#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include <texfft/perf/record/names.hpp>
#include <texfft/perf/record/row.hpp>

/// How every record writes its numbers and its times, and reads its integers.
namespace texfft::perf {

using Json = nlohmann::ordered_json;

/// Null unless finite.
Json rounded(double value, int digits = 3);

/// On one line.
std::string dump(const Json& json);

/// Takes 8.0 for 8. Throws InvalidArgument for a fraction, or a number beyond the type, which `Json::get` would cast.
template <class Integer = Index>
Integer integer_of(const Json& json);

/// A list of such integers.
Shape shape_of(const Json& json);

Json timing_json(const Timing& timing);

/// The row's `clocks`, `energy` and `counters`, where it has them.
Json readings_json(const Row& row);

template <class Enum>
Enum word_at(const Json& json, const char* key) {
  return parse_word<Enum>(json.at(key).get<std::string>());
}

}  // namespace texfft::perf
