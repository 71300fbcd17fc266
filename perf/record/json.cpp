#include <texfft/perf/record/json.hpp>

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace texfft::perf {
namespace {

/// Events resolve 32 ns, which five digits keep up to a few milliseconds.
constexpr int kTimeDigits = 5;

Json clocks_json(const Clocks& clocks) { return {{"sm_mhz", clocks.sm_mhz}, {"memory_mhz", clocks.memory_mhz}}; }

Json counters_json(const Counters& counters) {
  Json json;
  if (counters.texture_hit_rate) json["texture_hit_rate"] = rounded(*counters.texture_hit_rate, 4);
  if (counters.l1_hit_rate) json["l1_hit_rate"] = rounded(*counters.l1_hit_rate, 4);
  json.update(Json{{"l2_bytes", rounded(counters.l2_bytes, 4)},
                   {"dram_bytes", rounded(counters.dram_bytes, 4)},
                   {"instructions", rounded(counters.instructions, 4)},
                   {"texture_requests", rounded(counters.texture_requests, 4)},
                   {"constant_requests", rounded(counters.constant_requests, 4)},
                   {"issue_busy", rounded(counters.issue_busy)},
                   {"lsu_busy", rounded(counters.lsu_busy)},
                   {"texture_busy", rounded(counters.texture_busy)},
                   {"stall", counters.stall},
                   {"stall_share", rounded(counters.stall_share)}});
  return json;
}

}  // namespace

Json rounded(double value, int digits) {
  return std::isfinite(value) ? Json::parse(fmt::format("{:.{}e}", value, digits - 1)) : Json();
}

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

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
  Json samples = Json::array();
  for (const double ms : timing.samples) samples.push_back(rounded(ms, kTimeDigits));
  return {{"median", rounded(times.median, kTimeDigits)},
          {"q1", rounded(times.lower, kTimeDigits)},
          {"q3", rounded(times.upper, kTimeDigits)},
          {"method", word_for(timing.method)},
          {"calls", timing.calls},
          {"samples", samples}};
}

Json readings_json(const Row& row) {
  Json json = Json::object();
  if (row.clocks) json["clocks"] = clocks_json(*row.clocks);
  if (const auto& energy = row.energy) {
    json["energy"] = {{"joules", rounded(joules_per_transform(row), 4)},
                      {"watts", rounded(energy->watts, 4)},
                      {"call_ms", rounded(energy->call_ms, 4)},
                      {"clocks", clocks_json(energy->clocks)}};
  }
  if (row.counters) json["counters"] = counters_json(*row.counters);
  return json;
}

}  // namespace texfft::perf
