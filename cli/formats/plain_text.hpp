#pragma once

#include <iosfwd>
#include <string>

namespace texfft::cli {

/// UTF-8, or UTF-16 with a byte-order mark, as UTF-8 with plain spaces, minus signs and line ends.
std::string read_plain_text(std::istream& stream);

}  // namespace texfft::cli
