#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <texfft/cli/array.hpp>
#include <texfft/cli/flags.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/output_file.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::cli {

/// Runs `job` between MPI's start and its end.
///
/// Whatever may fail on one rank alone runs within `Ranks::together`, so all ranks leave `job` with the same error.
/// Only rank 0 then fails: were another to exit first, mpirun could end rank 0 before it had said why.
void run_job(const std::string& command, const std::function<void(const detail::multi::Ranks&)>& job);

/// The ranks of a machine take the listed GPUs in turn.
Options options_for(const detail::multi::Ranks& ranks, const EngineFlags& flags);

/// Only one rank could read a pipe. Returns `path`.
std::string not_a_pipe(const std::string& path);

/// Collective. One name may lead to different files, as on each host's own disk. This throws on every rank unless
/// `input`, which was opened from `path`, is the same for all.
///
/// Where the file has one time of modification for all ranks, as on a shared disk, each reads at most 1 MiB of it for
/// this. Copies with different times are compared whole.
void require_same_file(const detail::multi::Ranks& ranks, const std::string& path, const InputFile& input);

/// One .npy file that all ranks write. Rank 0 owns it, so it appears only once every share is in it. The shares go
/// through MPI-IO, which locks the file where it must: on NFS, two hosts that write parts of one page spoil it.
///
/// Making it and `write` are collective.
class SharedOutput {
 public:
  SharedOutput(const detail::multi::Ranks& ranks, std::string path);

  /// `part` is this rank's share of an array of `shape`.
  void write(const Shape& shape, const Share& share, const Array& part);

 private:
  void fill_draft(const Shape& shape, const Share& share, const Array& part) const;

  const detail::multi::Ranks& ranks_;
  std::string path_;
  std::filesystem::path draft_;
  std::optional<OutputFile> file_;
};

}  // namespace texfft::cli
