#pragma once

#include <string>
#include <vector>

#include <texfft/cli/commands/commands.hpp>
#include <texfft/perf/scaling/study.hpp>
#include <texfft/perf/suites/suites.hpp>

namespace texfft::cli {

/// The flags of `texfft bench SUITE`.
struct BenchRequest {
  std::string suite;
  perf::Selection selection;
  int samples = 11;
  std::string device = "auto";
  std::string output;
  bool counters = false;
  bool energy = false;
  std::string record;  ///< of the race that ends `texfft tune`
  std::string plans;   ///< a file of `texfft run --record`
};

/// Throws, after writing the table and the record, if any row is wrong or failed.
void run_bench(const BenchRequest& request);

/// `texfft bench plans`. Throws as `run_bench` does.
void run_plans(const BenchRequest& request);

/// `texfft tune`, whose flags are some of a suite's. With none that picks cases, it calibrates. Throws, after writing
/// the file, if a case could not be measured or a method was wrong.
void run_tune(const BenchRequest& request);

/// The flags of `texfft bench multigpu`.
struct StudyFlags {
  perf::StudyRequest request;
  std::string device = "all";
  std::string output;
};

/// Throws, after writing the table and the record, if any row is wrong or failed.
void run_study(const StudyFlags& flags);

/// The words of this process's command line, for a record.
std::vector<std::string> command_words();

/// `bench`, `compare` and `tune`.
void add_bench_commands(CLI::App& program);

}  // namespace texfft::cli
