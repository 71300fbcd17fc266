#pragma once

#include <string>

#include <texfft/perf/record/record.hpp>

namespace texfft::perf {

/// Two runs of one program on one GPU differ by about this fraction, however steady the samples of each.
inline constexpr double kRunNoise = 0.02;

/// A table of the rows whose time changed beyond the noise, or whose status changed, and a count of the others. Rows
/// match by case and label. The noise is `kRunNoise`, or the rows' own spreads, or the distance of a control in their
/// groups from its twin, whichever is largest.
std::string compare(const Record& before, const Record& after);

}  // namespace texfft::perf
