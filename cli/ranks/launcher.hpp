#pragma once

#include <cstdlib>
#include <string_view>

#include <texfft/cli/messages.hpp>

/// What the program that started this process says about its ranks. MPI is touched only if there are several.
namespace texfft::cli {

struct Launcher {
  int ranks = 1;
  std::string_view variable;  ///< of the environment, which gave that number
};

inline std::optional<int> number_in(const char* variable) {
  const char* given = std::getenv(variable);
  return detail::integer_in(given != nullptr ? given : "");
}

/// Refuses a rank whose launcher does not say how many there are.
inline Launcher find_launcher() {
  // Open MPI's mpirun sets the first; MPICH's, Intel's and srun --mpi=pmi2 set the second. They come before Slurm's own
  // count, which under mpirun is that of mpirun's daemons.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const std::optional<int> ranks = number_in(variable)) return {*ranks, variable};
  }
  // Without PMIx, Slurm's tasks cannot reach each other. SLURM_NTASKS is no help: a batch script has it too.
  const std::optional<int> rank = number_in("PMIX_RANK");
  if (!rank) return {};
  if (const std::optional<int> tasks = number_in("SLURM_STEP_NUM_TASKS")) return {*tasks, "SLURM_STEP_NUM_TASKS"};
  if (*rank > 0) refuse("PMIX_RANK says that this is rank ", *rank, ", but not of how many: set PMI_SIZE to that");
  return {};
}

inline bool is_one_of_several_ranks() { return find_launcher().ranks > 1; }

/// For work that every rank would repeat, on the same device and into the same file. `work` is "a benchmark".
inline void require_one_rank(std::string_view work) {
  const Launcher launcher = find_launcher();
  if (launcher.ranks <= 1) return;
  refuse(work, " runs as one process, not on ", launcher.ranks, " ranks (", launcher.variable,
         "), which would disturb each other's times and write the same file: start it without mpirun, or with -n 1");
}

}  // namespace texfft::cli
