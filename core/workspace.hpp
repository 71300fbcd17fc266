#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include <texfft/core/cuda.hpp>
#include <texfft/core/options.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// Memory on the host or a GPU, uninitialised; null for 0 bytes. Throws OutOfMemory.
std::shared_ptr<void> allocate_on(Device device, std::size_t bytes);

/// Makes calls take turns with some memory. On a GPU each waits, on its stream, for the one before.
class Turns {
 public:
  explicit Turns(Device device) : last_use_(device.is_gpu() ? make_event(device.ordinal()) : Event()) {}

  /// Calls `work()`, which enqueues on `stream`. On a GPU, its context must be current. A call that has other
  /// memory than those before it need not `wait`.
  template <class Work>
  void take(Stream stream, Work work, bool wait = true) const {
    const std::scoped_lock lock(mutex_);
    if (!last_use_) return work();
    // In a captured graph the event must be external, so that each replay takes its turn.
    const bool captured = capturing(stream);
    if (wait) {
      check(cudaStreamWaitEvent(stream, last_use_.get(), captured ? cudaEventWaitExternal : cudaEventWaitDefault),
            "waiting for the workspace");
    }
    work();
    check(
        cudaEventRecordWithFlags(last_use_.get(), stream, captured ? cudaEventRecordExternal : cudaEventRecordDefault),
        "releasing the workspace");
  }

 private:
  Event last_use_;
  mutable std::mutex mutex_;
};

/// The scratch memory of a plan or a convolver. A call uses what its caller lends or else the plan's own, and calls
/// that share the plan's own take turns.
class Workspace {
 public:
  Workspace(Device device, std::size_t bytes, WorkspaceOwner owner);

  /// Calls `work(void* address)`, which enqueues on `stream`. On a GPU, its context must be current.
  template <class Work>
  void use(WorkspaceView lent, Stream stream, Work work) const {
    if (bytes_ == 0) return work(nullptr);
    if (lent.address != nullptr || own_ == nullptr) return work(checked(lent, stream));
    turns_->take(stream, [&] { work(own_.get()); });
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  [[nodiscard]] void* checked(WorkspaceView lent, Stream stream) const;

  Device device_;
  std::size_t bytes_;
  std::shared_ptr<void> own_;
  std::optional<Turns> turns_;
};

/// Throws InvalidArgument, naming `role` ("input"), unless `address` is non-null, aligned, and reachable from `device`.
/// The driver knows nothing of memory that a capture has allocated, so while `stream` is in one, an unknown address
/// passes.
void check_address(const void* address, std::size_t alignment, Device device, std::string_view role, Stream stream);

}  // namespace texfft::detail
