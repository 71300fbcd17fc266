#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <texfft/core/device.hpp>

namespace texfft::perf {

/// Where, when and how a record was made. It names no folder of the machine. A GPU's fields are empty without one.
struct RunInfo {
  std::string commit;  ///< of the build; ends in "-dirty" if the sources differed from it
  std::string command;
  std::string date;
  std::uint64_t seed = 1;
  std::string cpu;
  int cores = 0;
  std::string gpu;
  int architecture = 0;
  std::string driver;
  std::string cuda;
  std::string cufft;
  /// Whether compiled kernels were on disk at the start, so that a plan may have been recalled and not compiled.
  bool warm_cache = false;
  /// False while the sweep runs, and so in the record of one that was interrupted.
  bool complete = false;
  double seconds = 0;
  /// Why counters that were asked for are missing, from some row or from all.
  std::string no_counters;
};

/// Of a run that starts now on `device`, which is resolved. `command` is the words of its command line.
RunInfo describe_run(Device device, const std::vector<std::string>& command, std::uint64_t seed);

/// The name of a GPU's folder of results: "h100" for "NVIDIA H100 80GB HBM3", "rtx-4090" for a GeForce.
std::string gpu_slug(const std::string& name);

}  // namespace texfft::perf
