#pragma once

#include <mpi.h>

#include <memory>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/multigpu/sharing.hpp>

namespace texfft {

/// A convolution shared among the ranks of a communicator, by rows or, where those are fewer than the ranks, by
/// stretches whose halos the ranks exchange. It makes the same promises as an MpiPlan.
class MpiConvolver {
 public:
  /// Every rank gives the same convolution and the whole filter.
  MpiConvolver(const Convolution& convolution, InputPointer filter, MPI_Comm communicator, const Options& options = {});

  void execute(InputPointer signal, OutputPointer output) const;
  void execute(InputPointer signal, OutputPointer output, Stream stream) const;

  [[nodiscard]] Share input_share() const;
  [[nodiscard]] Share output_share() const;
  [[nodiscard]] Device device() const;

 private:
  std::shared_ptr<detail::multi::RankJob> job_;
};

}  // namespace texfft
