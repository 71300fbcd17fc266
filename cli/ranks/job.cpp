#include <texfft/cli/ranks/job.hpp>

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/messages.hpp>
#include <texfft/cli/ranks/launcher.hpp>

namespace texfft::cli {
namespace {

using detail::multi::Ranks;

/// Under the launcher of another MPI, each process is a world of its own, and would do the whole job.
void require_launchers_world(const Ranks& ranks) {
  ranks.together([&] {
    const Launcher launcher = find_launcher();
    if (launcher.ranks == ranks.size()) return;
    refuse(launcher.variable, " says ", launcher.ranks, " ranks, but MPI finds ", ranks.size(),
           ": start texfft with the mpirun of the MPI that it was built with, or an srun --mpi that this MPI supports");
  });
}

}  // namespace

void run_job(const std::string& command, const std::function<void(const Ranks&)>& job) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  std::exception_ptr failure;
  {
    const Ranks ranks(MPI_COMM_WORLD);
    try {
      require_launchers_world(ranks);
      ranks.agree({{"the command " + command}});
      job(ranks);
    } catch (const std::exception&) {
      if (ranks.rank() == 0) failure = std::current_exception();
    }
  }
  MPI_Finalize();
  if (failure) std::rethrow_exception(failure);
}

Options options_for(const Ranks& ranks, const EngineFlags& flags) {
  Engine engine = engine_from(flags);
  if (flags.device == "auto") engine.options.device = Device::automatic();
  if (!engine.gpus.empty()) engine.options.device = Device::gpu(engine.gpus[ranks.local_rank() % engine.gpus.size()]);
  return ranks.resolved(engine.options);
}

}  // namespace texfft::cli
