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
/// Making it, calling it and destroying it are collective. Use it from one thread.
class MpiPlan {
 public:
  /// Every rank gives the same problem, or all throw. With `Device::automatic()` a rank keeps the GPU that it has set
  /// or used, and otherwise the ranks of a machine take its GPUs in turn. `spectrum` and `chunks` are as a MultiPlan's.
  MpiPlan(const Problem& problem, MPI_Comm communicator, const Options& options = {},
          Spectrum spectrum = Spectrum::natural, int chunks = 0);

  /// They run on the default stream, and return when the output is complete. If one rank fails, all throw an Error that
  /// holds its number and its message.
  void forward(InputPointer input, OutputPointer output) const;
  void inverse(InputPointer input, OutputPointer output) const;

  /// As those, but ordered on `stream`, and with no collective to agree on errors. Rows are only enqueued. Slabs return
  /// once this rank's messages have arrived, since MPI needs the host for them. A rank that fails throws, and so does
  /// each rank that needed its data.
  void forward(InputPointer input, OutputPointer output, Stream stream) const;
  void inverse(InputPointer input, OutputPointer output, Stream stream) const;

  /// With a transposed spectrum, a complex plan's inverse goes from `output_share` to `input_share`.
  [[nodiscard]] Share input_share() const;
  [[nodiscard]] Share output_share() const;
  [[nodiscard]] Device device() const;

 private:
  std::shared_ptr<detail::multi::RankJob> job_;
};

}  // namespace texfft
