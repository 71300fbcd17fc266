#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <texfft/cli/array.hpp>

namespace texfft::cli {

struct Table {
  Array values;                      ///< float64, of shape (rows, columns)
  std::vector<std::string> remarks;  ///< for the user: what was skipped, and what may not be meant as values
};

/// A text table of real numbers.
///
/// Semicolons, tabs, commas or spaces part the columns. Blank lines, `#` comments and lines of words above the numbers
/// are skipped. A comma that parts no columns is a decimal mark. A table that could be read two ways is refused.
Table read_table(std::istream& stream);

/// UTF-8, or UTF-16 with a byte-order mark, as UTF-8 with plain spaces, minus signs and line ends.
std::string read_plain_text(std::istream& stream);

}  // namespace texfft::cli
