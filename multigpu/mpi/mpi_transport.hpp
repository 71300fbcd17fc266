#pragma once

#include <functional>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/workspace.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>
#include <texfft/multigpu/slab_worker.hpp>

namespace texfft::detail::multi {

/// "Open MPI v4.1.4"
std::string mpi_version();

/// Whether the MPI library that is loaded is known to take device pointers, or `$TEXFFT_CUDA_AWARE_MPI` says that it
/// does.
bool mpi_is_cuda_aware();

struct MessageRules {
  bool cuda_aware = mpi_is_cuda_aware();
  /// MPI counts in `int`, so a longer block travels as several messages.
  Index longest_message = Index{1} << 30;
  /// In a block with gaps, each run of this many bytes or more is a message of its own, and so needs no packing.
  Index shortest_run = Index{32} << 10;
};

/// What a rank throws when its data did not come, because the rank that owed it had failed.
struct PeerFailure : Error {
  using Error::Error;
};

/// One rank's transfers, as MPI's messages. A block goes from and to the slabs themselves if MPI takes their memory and
/// its runs allow. Any other passes through a buffer: on the GPU if MPI is CUDA-aware, and otherwise on the host.
///
/// MPI knows nothing of streams, so on a GPU `start` only enqueues the packing. The host goes on to enqueue the next
/// chunk's kernels, and posts each start's messages once its event has passed. `wait` returns when the messages have
/// arrived, and the stream then waits for their unpacking.
///
/// It calls no collective. A rank that fails sends empty messages in place of its blocks, so no other waits for ever.
class MpiTransport final : public Transport {
 public:
  /// `device` is resolved.
  MpiTransport(const Ranks& ranks, Device device, MessageRules rules = {});

  /// Allocates all that calls with these stages need.
  void reserve(const Stages& stages);

  /// Runs `body` with the device current. It must start all the starts of `stages` and wait for them, on slabs at
  /// `addresses` and with kernels on `stream`. Calls take turns, whatever their streams. If `body` throws, the rank
  /// still sends and receives its messages before the exception goes on.
  void call(const Stages& stages, const Addresses& addresses, Stream stream, const std::function<void()>& body);

  void start(std::size_t worker, const Start& start) override;
  void wait(const Wait& wait) override;

 private:
  /// One start. Its blocks as MPI sees them are in the order of its transfers.
  struct Flight {
    const Start* start = nullptr;
    std::vector<ByteBlock> outgoing;
    std::vector<ByteBlock> incoming;
    std::vector<MPI_Request> sends;
    std::vector<MPI_Request> receives;
  };

  [[nodiscard]] bool run_by_run(const Transfer& transfer) const;
  [[nodiscard]] bool buffered(const Transfer& transfer, const Spot& end) const;
  ByteBlock as_posted(const Transfer& transfer, const Spot& end);
  [[nodiscard]] std::vector<ByteBlock> messages_of(const Transfer& transfer, const ByteBlock& block) const;

  void post(Flight& flight, bool empty) const;
  bool land(Flight& flight) const;
  void progress();
  void abandon();

  const Ranks& ranks_;
  Device device_;
  const Context* context_ = Context::of(device_);
  MessageRules rules_;
  Store buffer_;
  Turns turns_;
  OwnedStream packing_;
  OwnedStream unpacking_;
  Event mark_;
  std::vector<Event> packed_;  ///< for each start

  const Addresses* addresses_ = nullptr;
  Stream stream_ = nullptr;
  std::vector<Flight> flights_;
  /// Flights pass these four points in order.
  std::size_t started_ = 0;
  std::size_t posted_ = 0;
  std::size_t landed_ = 0;
  std::size_t sent_ = 0;
  Index buffer_used_ = 0;
};

}  // namespace texfft::detail::multi
