#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include <texfft/perf/record/names.hpp>
#include <texfft/perf/record/row.hpp>

/// What is absent is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(auto& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
  static void from_json(const auto& json, std::optional<T>& value) {
    if (!json.is_null()) value = json.template get<T>();
  }
};

/// How every record writes its numbers and its times, and reads its integers.
namespace texfft::perf {

using Json = nlohmann::ordered_json;

/// On one line.
std::string dump(const Json& json);

/// As a record holds it: without members that are null, and with five digits of each number that is no integer. `dump`
/// writes null for one that is not finite.
Json tidied(Json json);

/// Takes 8.0 for 8. Throws InvalidArgument for a fraction, or a number beyond the type, which `Json::get` would cast.
template <class Integer = Index>
Integer integer_of(const Json& json);

/// A list of such integers.
Shape shape_of(const Json& json);

Json timing_json(const Timing& timing);

template <class Enum>
Enum word_at(const Json& json, const char* key) {
  return parse_word<Enum>(json.at(key).get<std::string>());
}

}  // namespace texfft::perf
