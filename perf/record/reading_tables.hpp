#pragma once

#include <string>
#include <vector>

#include <texfft/perf/record/row.hpp>

/// A line for each row that has such readings, after an empty one. Empty if no row has.
namespace texfft::perf {

std::string counters_table(const std::vector<Row>& rows);
std::string energy_table(const std::vector<Row>& rows);

}  // namespace texfft::perf
