#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

using Cells = std::vector<std::string>;

/// The group's fastest row whose contender's name begins so, or null.
const Row* fastest(const std::vector<Row>& rows, int group, std::string_view contender);

/// The row's median, or else its status. Empty for null.
std::string time_text(const Row* row);

/// Aligns lines of cells under `heads`: the first `text_columns` to the left, the others to the right. Columns with
/// nothing in them are left out.
std::string lay_out(const Cells& heads, const std::vector<Cells>& lines, std::size_t text_columns);

/// A line for each of the project's own contenders, beside the best cuFFT, VkFFT, copy and CPU rows of its group; then
/// every row that has no time, with its reason.
std::string results_table(const std::vector<Row>& rows);

/// The speed of each group's first texfft row over each rival's, as a geometric mean; then against the better rival of
/// each group, the share that is level or ahead, quantiles, and the ten worst. Empty if no group has both times.
std::string ratio_summary(const std::vector<Row>& rows);

/// A line for each row that has no time: its status, what it is, and its reason.
std::string faults_text(const std::vector<Row>& rows);

/// A line for each item of a record's list, with the fields that name it and those that measure it. A time is given by
/// its median. Items with a reason for having none come last.
std::string fields_table(const nlohmann::ordered_json& items, const Cells& names, const Cells& figures);

}  // namespace texfft::perf
