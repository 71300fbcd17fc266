#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <texfft/core/device.hpp>
#include <texfft/perf/record/json.hpp>

namespace texfft::perf {

/// A record's `run`, of one that starts now on `device`, which is resolved. `command` is the words of its command line.
/// It names no folder of the machine.
Json describe_run(Device device, const std::vector<std::string>& command, std::uint64_t seed);

/// The name of a GPU's folder of results: "h100" for "NVIDIA H100 80GB HBM3", "rtx-4090" for a GeForce.
std::string gpu_slug(const std::string& name);

}  // namespace texfft::perf
