#pragma once

#include <string>
#include <vector>

#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

using Cells = std::vector<std::string>;

/// Aligns lines of cells under `heads`: the first `text_columns` to the left, the others to the right. Columns with
/// nothing in them are left out.
std::string lay_out(const Cells& heads, const std::vector<Cells>& lines, std::size_t text_columns);

/// A line for each of the project's own contenders, beside the best cuFFT, copy and CPU rows of its group; then every
/// row that has no time, with its reason.
std::string results_table(const std::vector<Row>& rows);

/// The speed of each group's first texfft row over cuFFT's: the geometric mean, quantiles, the share that is level or
/// ahead, and the ten worst. Empty if no group has both times.
std::string ratio_summary(const std::vector<Row>& rows);

}  // namespace texfft::perf
