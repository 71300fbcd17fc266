#pragma once

#include <string>

#include <texfft/dropin/request.hpp>

namespace texfft::detail::dropin {

/// Counts the calls of one problem, if `$TEXFFT_RECORD` names a file. The file is a JSON array with one problem on each
/// line. Any number of processes add each call to it at once, so it is whole however they end.
class Tally {
 public:
  /// The arguments are the same each time, and only the first call looks at them.
  void count(const Request& request, const Problem& problem);

 private:
  std::string line_;        ///< up to its count
  std::size_t offset_ = 0;  ///< at which the line was last found
};

}  // namespace texfft::detail::dropin
