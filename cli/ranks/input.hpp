#pragma once

#include <string>

#include <texfft/cli/io/files.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::cli {

/// Only one rank could read a pipe. Returns `path`.
std::string not_a_pipe(const std::string& path);

/// Collective. One name may lead to different files, as on each host's own disk. This throws on every rank unless
/// `input`, which was opened from `path`, is the same for all.
///
/// Where the file has one time of modification for all ranks, as on a shared disk, each reads at most 1 MiB of it for
/// this. Copies with different times are compared whole.
void require_same_file(const detail::multi::Ranks& ranks, const std::string& path, const InputFile& input);

}  // namespace texfft::cli
