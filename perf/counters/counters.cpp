#include <texfft/perf/counters/counters.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::perf {
namespace {

// All of these exist from Turing to Blackwell, and an H100 counts them in five passes.
constexpr const char* kTextureSectors = "l1tex__t_sectors_pipe_tex_mem_texture.sum";
constexpr const char* kTextureHits = "l1tex__t_sectors_pipe_tex_mem_texture_lookup_hit.sum";
constexpr const char* kLoadSectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* kLoadHits = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum";
constexpr const char* kL2Bytes = "lts__t_bytes.sum";
constexpr const char* kDramBytes = "dram__bytes.sum";
constexpr const char* kInstructions = "smsp__inst_executed.sum";
constexpr const char* kTextureRequests = "l1tex__t_requests_pipe_tex_mem_texture.sum";
constexpr const char* kConstantRequests = "idc__requests.sum";
constexpr const char* kIssueBusy = "smsp__issue_active.avg.pct_of_peak_sustained_active";
constexpr const char* kLsuBusy = "l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_active";
constexpr const char* kTextureBusy = "l1tex__data_pipe_tex_wavefronts.avg.pct_of_peak_sustained_active";
constexpr const char* kFilterBusy = "l1tex__f_wavefronts.avg.pct_of_peak_sustained_active";
constexpr const char* kWarpCycles = "smsp__warps_active.sum";

constexpr std::array kStalls = {
    "barrier",         "branch_resolving",   "dispatch_stall", "drain",        "lg_throttle",
    "long_scoreboard", "math_pipe_throttle", "membar",         "mio_throttle", "no_instruction",
    "not_selected",    "short_scoreboard",   "tex_throttle",   "wait"};

std::string stall_metric(const char* reason) { return detail::concat("smsp__warps_issue_stalled_", reason, ".sum"); }

/// The two counts may come from different passes, and so differ a little where they should be equal.
std::optional<double> fraction(double part, double whole) {
  return whole > 0 ? std::optional(std::min(part / whole, 1.0)) : std::nullopt;
}

}  // namespace

const std::vector<std::string>& metric_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = {kTextureSectors, kTextureHits,  kLoadSectors,     kLoadHits,         kL2Bytes,
                                    kDramBytes,      kInstructions, kTextureRequests, kConstantRequests, kIssueBusy,
                                    kLsuBusy,        kTextureBusy,  kFilterBusy,      kWarpCycles};
    for (const char* reason : kStalls) all.push_back(stall_metric(reason));
    return all;
  }();
  return names;
}

Counters counters_of(const Metrics& metrics) {
  const auto of = [&](const std::string& name) {
    if (!std::isfinite(metrics.at(name))) throw Error(detail::concat("the GPU gave no count of ", name));
    return metrics.at(name);
  };
  const char* stall = std::ranges::max(kStalls, {}, [&](const char* reason) { return of(stall_metric(reason)); });
  return {.texture_hit_rate = fraction(of(kTextureHits), of(kTextureSectors)),
          .l1_hit_rate = fraction(of(kLoadHits), of(kLoadSectors)),
          .l2_bytes = of(kL2Bytes),
          .dram_bytes = of(kDramBytes),
          .instructions = of(kInstructions),
          .texture_requests = of(kTextureRequests),
          .constant_requests = of(kConstantRequests),
          .issue_busy = of(kIssueBusy) / 100,
          .lsu_busy = of(kLsuBusy) / 100,
          .texture_busy = std::max(of(kTextureBusy), of(kFilterBusy)) / 100,
          .stall = stall,
          .stall_share = fraction(of(stall_metric(stall)), of(kWarpCycles)).value_or(0)};
}

}  // namespace texfft::perf
