#pragma once

#include <atomic>

#include <texfft/dropin/request.hpp>

namespace texfft::detail::dropin {

/// Counts the calls of one problem, if `$TEXFFT_RECORD` names a file. The file is a JSON array with one problem on each
/// line, to which any number of processes add their counts: at a problem's first call, and as they exit.
class Tally {
 public:
  /// The arguments are the same each time, and only the first call looks at them.
  void count(const Request& request, const Problem& problem) {
    if (calls_ == nullptr) return start(request, problem);
    calls_->fetch_add(1, std::memory_order_relaxed);
  }

 private:
  void start(const Request& request, const Problem& problem);

  std::atomic<Index>* calls_ = nullptr;
  std::atomic<Index> unrecorded_ = 0;
};

}  // namespace texfft::detail::dropin
