#include <texfft/perf/harness/run_info.hpp>

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <regex>

#include <texfft/core/cuda.hpp>
#include <texfft/core/disk_cache.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/runtime/saved_tuning.hpp>
#include <texfft/perf/contenders/cufft_plan.hpp>
#include <texfft/perf/harness/sweep.hpp>

#include "commit.hpp"

namespace texfft::perf {
namespace {

/// The pattern's first group, where it first matches a line of the file.
std::string find_in_file(const char* path, const char* pattern) {
  std::ifstream file(path);
  const std::regex expression(pattern);
  std::smatch match;
  for (std::string line; std::getline(file, line);) {
    if (std::regex_search(line, match, expression)) return match[1];
  }
  return "unknown";
}

std::string cuda_version(cudaError_t (*ask)(int*)) {
  int version = 0;
  detail::check(ask(&version), "telling its version");
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Each path becomes its last part, also within `--flag=a/b,c/d`.
std::string without_folders(const std::string& word) {
  return std::regex_replace(word, std::regex("(^-o|^--[a-z]+=|^|,)[^,]*/"), "$1");
}

}  // namespace

Json describe_run(Device device, const std::vector<std::string>& command, std::uint64_t seed) {
  require_real_cufft();
  std::vector<std::string> words(command.size());
  std::ranges::transform(command, words.begin(), without_folders);
  Json run = {{"commit", kCommit},
              {"command", detail::join(words, " ")},
              {"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
              {"seed", seed},
              {"complete", false},
              {"cpu", find_in_file("/proc/cpuinfo", R"(^model name\s*: (.*))")},
              {"cores", core_count()}};
  if (!device.is_gpu()) return run;
  const detail::Limits& limits = detail::limits_of(device.ordinal());
  const std::string driver = find_in_file("/proc/driver/nvidia/version", R"(^NVRM.*? (\d+\.[\d.]+))");
  std::error_code missing;
  const std::filesystem::directory_iterator kernels(detail::cache_directory(), missing);
  run.update({{"gpu", limits.name},
              {"architecture", limits.architecture},
              {"driver", fmt::format("{} (CUDA {})", driver, cuda_version(cudaDriverGetVersion))},
              {"cuda", cuda_version(cudaRuntimeGetVersion)},
              {"cufft", cufft_version()},
              {"kernel_cache", kernels == end(kernels) ? "cold" : "warm"}});
  if (!limits.model.empty()) run["limits"] = limits.model;
  if (!detail::saved_tuning(limits).file.empty()) run["saved_tuning"] = true;
  return run;
}

std::string gpu_slug(const std::string& name) {
  if (const std::size_t at = name.find(detail::kUnderLimitsOf); at != std::string::npos)
    return gpu_slug(name.substr(0, at)) + "-" + detail::slug_of(name.substr(at));
  const std::string slug = detail::slug_of(name);
  std::smatch model;
  if (std::regex_search(slug, model, std::regex(R"(^(?:nvidia|tesla)-([a-z]{1,2}\d+[a-z]?)\b)"))) return model[1];
  return std::regex_replace(slug, std::regex("^(nvidia-|geforce-)+"), "");
}

}  // namespace texfft::perf
