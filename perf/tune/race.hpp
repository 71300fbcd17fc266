#pragma once

// The tuned sources against each other. Their searches ran at different moments, so their times do not compare.

#include <texfft/perf/tune/search.hpp>

namespace texfft::perf {

/// For each case, every measured source by its default method and then by its best, as the variants "default" and
/// "tuned".
std::vector<Contest> tuned_contests(const std::vector<Finding>& findings, const detail::Limits& limits);

/// A line for each source of those contests' rows: its two times, and each over the fastest of its kind.
std::string race_table(const std::vector<Row>& rows);

}  // namespace texfft::perf
