#pragma once

#include <mpi.h>

#include <memory>

#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/sharing.hpp>

namespace texfft {

/// A transform shared among the ranks of a communicator, as a MultiPlan shares one among GPUs. Each rank holds its
/// share of each array on its device.
///
/// Making it, calling it and destroying it are collective. Calls run on the default stream, and return when the output
/// is complete. If one rank fails, all throw an Error that holds its number and its message. Use it from one thread.
class MpiPlan {
 public:
  /// Every rank gives the same problem, or all throw. With `Device::automatic()` the ranks of a machine take its GPUs
  /// in turn.
  MpiPlan(const Problem& problem, MPI_Comm communicator, const Options& options = {},
          Spectrum spectrum = Spectrum::natural);

  void forward(InputPointer input, OutputPointer output) const;
  void inverse(InputPointer input, OutputPointer output) const;

  /// With a transposed spectrum, a complex plan's inverse goes from `output_share` to `input_share`.
  [[nodiscard]] Share input_share() const;
  [[nodiscard]] Share output_share() const;
  [[nodiscard]] Device device() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace texfft
