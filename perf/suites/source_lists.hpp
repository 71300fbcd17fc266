#pragma once

#include <string>
#include <vector>

namespace texfft::perf {

/// Writes out each range. A built-in source's sizes double, as in `coarse-fine:2..64`, and a file's parameter counts
/// up, as in `mine.cuh:4..8`. Throws InvalidArgument for a range that is empty or gives over 64 sources.
std::vector<std::string> expand_sources(const std::vector<std::string>& names);

}  // namespace texfft::perf
