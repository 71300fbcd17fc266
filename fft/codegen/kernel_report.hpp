#pragma once

#include <string>

#include <texfft/fft/planner/passes/schedule.hpp>
#include <texfft/lut/catalogue.hpp>

namespace texfft::detail {

/// Compiles every kernel that the schedule needs, with no GPU, and gives a line for each launch: `label`, its number,
/// its registers and its spills. Throws CompileError.
std::string report_kernels(const Schedule& schedule, const Source& source, int architecture, std::string_view label);

}  // namespace texfft::detail
