#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <texfft/cli/array.hpp>
#include <texfft/cli/io/output_file.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::cli {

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
