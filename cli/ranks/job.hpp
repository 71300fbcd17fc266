#pragma once

#include <functional>
#include <string>

#include <texfft/cli/flags.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::cli {

/// Runs `job` between MPI's start and its end.
///
/// Whatever may fail on one rank alone runs within `Ranks::together`, so all ranks leave `job` with the same error.
/// Only rank 0 then fails: were another to exit first, mpirun could end rank 0 before it had said why.
void run_job(const std::string& command, const std::function<void(const detail::multi::Ranks&)>& job);

/// The ranks of a machine take the listed GPUs in turn.
Options options_for(const detail::multi::Ranks& ranks, const EngineFlags& flags);

}  // namespace texfft::cli
