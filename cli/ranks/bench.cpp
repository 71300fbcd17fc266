#include <texfft/cli/ranks/bench.hpp>

#include <iostream>
#include <thread>

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/io/output_file.hpp>
#include <texfft/cli/ranks/job.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/harness/run_info.hpp>
#include <texfft/perf/record/record.hpp>
#include <texfft/perf/record/table.hpp>
#include <texfft/perf/scaling/mpi/rank_study.hpp>

namespace texfft::cli {

void run_ranks_bench(const RankFlags& flags, const std::vector<std::string>& command) {
  run_job("bench ranks", [&](const detail::multi::Ranks& ranks) {
    Options options;
    perf::Record record = {"ranks"};
    ranks.together([&] {
      options = options_for(ranks, {flags.device});
      options.threads = flags.threads;
      record.run = perf::describe_run(options.device, command, 1);
    });
    if (ranks.rank() == 0) {
      std::cout << "Measuring on " << ranks.size() << (ranks.size() == 1 ? " rank, on " : " ranks, the first on ")
                << describe(options) << ".\n"
                << std::flush;
    }
    record.lists.update(perf::run_rank_study(ranks, flags.request, options));
    if (ranks.rank() != 0) return;
    record.run["cores"] = std::thread::hardware_concurrency();  // the launcher may have bound this rank to one
    record.run["complete"] = true;
    std::cout << perf::fields_table(
        record.lists["workloads"], {"scaling", "workload", "shape", "batch"},
        {"exchange", "chunks", "ms", "compute_ms", "exchange_ms", "overlap_ms", "modelled_ms"});
    if (record.lists["world"][0]["shared_device"] == true)
      std::cout << "Some ranks share a GPU or a core, so these times say nothing of scaling.\n";
    const std::string usual =
        detail::concat("bench-ranks-", options.device.is_gpu() ? "gpu-" : "cpu-", ranks.size(), ".json");
    const std::string path = flags.output.empty() ? usual : flags.output;
    save_text(path, perf::to_json(record));
    std::cout << "Wrote " << path << ".\n" << std::flush;
    perf::refuse_bad(record);
  });
}

}  // namespace texfft::cli
