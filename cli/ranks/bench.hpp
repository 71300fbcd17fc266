#pragma once

#include <string>
#include <vector>

#include <texfft/perf/scaling/workloads.hpp>

namespace texfft::cli {

/// The flags of `texfft bench ranks`.
struct RankFlags {
  perf::RankRequest request;
  int threads = 1;
  std::string device = "auto";
  std::string output;
};

/// `command` is the words of the command line. Rank 0 writes the table and the record, and then throws if any row is
/// wrong or failed.
void run_ranks_bench(const RankFlags& flags, const std::vector<std::string>& command);

}  // namespace texfft::cli
