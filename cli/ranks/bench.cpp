#include <texfft/cli/ranks/bench.hpp>

#include <iostream>
#include <thread>

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/io/output_file.hpp>
#include <texfft/cli/ranks/job.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/harness/run_info.hpp>
#include <texfft/perf/scaling/mpi/rank_study.hpp>

namespace texfft::cli {

void run_ranks_bench(const RankFlags& flags, const std::vector<std::string>& command) {
  run_job("bench ranks", [&](const detail::multi::Ranks& ranks) {
    Options options;
    perf::RunInfo run;
    ranks.together([&] {
      options = options_for(ranks, {flags.device});
      options.threads = flags.threads;
      run = perf::describe_run(options.device, command, 1);
    });
    if (ranks.rank() == 0) {
      std::cout << "Measuring on " << ranks.size() << (ranks.size() == 1 ? " rank, on " : " ranks, the first on ")
                << describe(options) << ".\n"
                << std::flush;
    }
    const perf::Stopwatch stopwatch;
    const perf::RankStudy study = perf::run_rank_study(ranks, flags.request, options);
    if (ranks.rank() != 0) return;
    run.cores = static_cast<int>(std::thread::hardware_concurrency());  // the launcher may have bound this rank to one
    run.seconds = stopwatch.ms() / 1000;
    run.complete = true;
    const std::string usual =
        detail::concat("bench-ranks-", options.device.is_gpu() ? "gpu-" : "cpu-", ranks.size(), ".json");
    std::cout << perf::study_text(study) << std::flush;
    const std::string path = flags.output.empty() ? usual : flags.output;
    save_text(path, perf::to_json(perf::record_of(study, run)));
    std::cout << "Wrote " << path << ".\n" << std::flush;
    perf::refuse_bad(study.rows);
  });
}

}  // namespace texfft::cli
