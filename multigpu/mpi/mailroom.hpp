#pragma once

#include <functional>
#include <vector>

#include <texfft/multigpu/copies.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::detail::multi {

/// Whether the MPI library that is loaded is known to take device pointers, or `$TEXFFT_CUDA_AWARE_MPI` says that it
/// does.
bool mpi_is_cuda_aware();

struct Postage {
  bool cuda_aware = mpi_is_cuda_aware();
  /// MPI counts in `int`, so a longer block travels as several messages.
  Index longest_message = Index{1} << 30;
};

/// A block for, or from, a rank. Between two ranks, letters match in the order listed.
struct Letter {
  int rank = 0;
  Block block;
};

/// A rank's device and its traffic. MPI gets a block as it lies if it is contiguous and in memory that MPI takes. Any
/// other is packed into a mailbox: on the GPU if MPI is CUDA-aware, and otherwise on the host.
class Mailroom {
 public:
  /// `device` is resolved.
  Mailroom(const Ranks& ranks, Device device, Postage postage = {});

  /// The ordinal of the GPU, or kPageable.
  [[nodiscard]] int memory() const { return device_.is_gpu() ? device_.ordinal() : kPageable; }

  /// As `Ranks::together`, with the device current. `action` enqueues on the default stream, and this waits for it.
  void together(const std::function<void()>& action) const;

  /// Collective. Returns when the blocks have arrived.
  void exchange(const std::vector<Letter>& outgoing, const std::vector<Letter>& incoming);

 private:
  [[nodiscard]] bool needs_mailbox(const Letter& letter) const;
  std::vector<Letter> as_posted(std::vector<Letter> letters, Store& mailbox) const;
  void post(const std::vector<Letter>& outgoing, const std::vector<Letter>& incoming) const;

  const Ranks& ranks_;
  Device device_;
  Postage postage_;
  Store outbox_;
  Store inbox_;
};

}  // namespace texfft::detail::multi
