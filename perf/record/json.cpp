#include <texfft/perf/record/json.hpp>

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace texfft::perf {

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json tidied(Json json) {
  if (json.is_number_float()) {
    // Events resolve 32 ns, which five digits keep up to a few milliseconds.
    const std::string digits = fmt::format("{:.4e}", json.get<double>());
    std::from_chars(digits.data(), digits.data() + digits.size(), json.get_ref<double&>());
  }
  if (!json.is_structured()) return json;
  for (auto item = json.begin(); item != json.end();) {
    *item = tidied(std::move(*item));
    item = item->is_null() ? json.erase(item) : std::next(item);
  }
  return json;
}

template <class Integer>
Integer integer_of(const Json& json) {
  const auto value = json.get<long double>();  // which holds every 64-bit integer
  using Limits = std::numeric_limits<Integer>;
  if (value != std::trunc(value) || value < Limits::min() || value > Limits::max()) {
    throw InvalidArgument(detail::concat(dump(json), " is not an integer of ", Limits::digits + 1, " bits"));
  }
  return static_cast<Integer>(value);
}

template int integer_of(const Json&);
template Index integer_of(const Json&);

Shape shape_of(const Json& json) {
  Shape shape;
  for (const Json& extent : json.get_ref<const Json::array_t&>()) shape.push_back(integer_of(extent));
  return shape;
}

Json timing_json(const Timing& timing) {
  const Quartiles times = quartiles(timing.samples);
  return {{"median", times.median}, {"q1", times.lower},
          {"q3", times.upper},      {"method", word_for(timing.method)},
          {"calls", timing.calls},  {"samples", timing.samples}};
}

}  // namespace texfft::perf
