#include <texfft/perf/counters/counters.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::perf {
namespace {

constexpr std::array kStalls = {
    "barrier",         "branch_resolving",   "dispatch_stall", "drain",        "lg_throttle",
    "long_scoreboard", "math_pipe_throttle", "membar",         "mio_throttle", "no_instruction",
    "not_selected",    "short_scoreboard",   "tex_throttle",   "wait"};

/// The two counts may come from different passes, and so differ a little where they should be equal.
std::optional<double> fraction(double part, double whole) {
  return whole > 0 ? std::optional(std::min(part / whole, 1.0)) : std::nullopt;
}

/// `of` gives a metric. All of these exist from Turing to Blackwell, and an H100 counts them in five passes.
Counters counters_from(const std::function<double(const std::string&)>& of) {
  const auto hit_rate = [&](const std::string& sectors) {
    return fraction(of(sectors + "_lookup_hit.sum"), of(sectors + ".sum"));
  };
  const auto busy = [&](const std::string& unit) { return of(unit + ".avg.pct_of_peak_sustained_active") / 100; };
  const auto stalled = [&](const std::string& reason) { return of("smsp__warps_issue_stalled_" + reason + ".sum"); };
  const char* stall = std::ranges::max(kStalls, {}, stalled);
  return {.texture_hit_rate = hit_rate("l1tex__t_sectors_pipe_tex_mem_texture"),
          .l1_hit_rate = hit_rate("l1tex__t_sectors_pipe_lsu_mem_global_op_ld"),
          .l2_bytes = of("lts__t_bytes.sum"),
          .dram_bytes = of("dram__bytes.sum"),
          .instructions = of("smsp__inst_executed.sum"),
          .texture_requests = of("l1tex__t_requests_pipe_tex_mem_texture.sum"),
          .constant_requests = of("idc__requests.sum"),
          .issue_busy = busy("smsp__issue_active"),
          .lsu_busy = busy("l1tex__data_pipe_lsu_wavefronts"),
          .texture_busy = std::max(busy("l1tex__data_pipe_tex_wavefronts"), busy("l1tex__f_wavefronts")),
          .stall = stall,
          .stall_share = fraction(stalled(stall), of("smsp__warps_active.sum")).value_or(0)};
}

}  // namespace

const Metrics& wanted_metrics() {
  static const Metrics wanted = [] {
    Metrics asked;
    counters_from([&](const std::string& name) { return asked[name]; });
    return asked;
  }();
  return wanted;
}

Counters counters_of(const Metrics& metrics) {
  return counters_from([&](const std::string& name) {
    if (!std::isfinite(metrics.at(name))) throw Error(detail::concat("the GPU gave no count of ", name));
    return metrics.at(name);
  });
}

}  // namespace texfft::perf
