#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <texfft/core/context.hpp>
#include <texfft/core/lifetime.hpp>

namespace texfft::detail {

/// Throws OutOfMemory or DeviceError. The runtime and the driver number their failures alike.
[[noreturn]] void throw_failure(int status, const std::string& message);

/// Throws, naming `action` ("copying the table"), unless `status` is success.
void check(cudaError_t status, std::string_view action);

int current_gpu();

/// While a stream is being captured into a graph, CUDA by default answers an allocation, a release or a wait on any
/// thread by invalidating the capture. In this scope the calling thread may make those calls, as no graph has to
/// replay them. `cudaDeviceSynchronize` invalidates a capture even so: see `Drain`.
class RelaxedCapture {
 public:
  RelaxedCapture() noexcept { cudaThreadExchangeStreamCaptureMode(&other_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&other_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode other_ = cudaStreamCaptureModeRelaxed;
};

/// Whether work enqueued on `stream` goes into a graph.
bool capturing(cudaStream_t stream);

/// The scope in which a plan is made: on its device, without disturbing a capture, and safe from the program's exit.
class Planning {
 public:
  explicit Planning(Device device) : current_(device) {
    if (device.is_gpu()) relaxed_.emplace();
  }

 private:
  Busy busy_;
  DeviceGuard current_;
  std::optional<RelaxedCapture> relaxed_;
};

/// A deleter that calls `Destroy` in the handle's own context. It never throws, and disturbs no capture. If the context
/// has ended, so has the handle, and CUDA may have given its value to something else.
template <auto Destroy>
struct DestroyIn {
  const Context* context = nullptr;

  template <class Handle>
  void operator()(Handle handle) const noexcept {
    if (!context->alive()) return;
    try {
      const ContextGuard guard(*context);
      const RelaxedCapture relaxed;
      Destroy(handle);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it ended meanwhile
    }
  }
};

/// The move-only owner of a CUDA handle, which remembers its context.
template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyIn<Destroy>>;

using DeviceBuffer = Owner<void*, cudaFree>;
using OwnedStream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;

/// Of the current GPU.
std::size_t free_memory();

/// As `check`, but a lack of memory is reported with the bytes needed and free on the current GPU.
void check_allocation(cudaError_t status, std::size_t bytes);

/// Device memory, uninitialised; null for 0 bytes.
DeviceBuffer allocate(int gpu, std::size_t bytes);

/// Its destructor waits for the work that is enqueued in a context. Declare it after the member that such work may use.
///
/// It frees a byte, since `cudaFree` waits for the GPU's streams and passes over those that are being captured.
class Drain {
 public:
  explicit Drain(int gpu) : byte_(allocate(gpu, 1)) {}

 private:
  DeviceBuffer byte_;
};

/// Device memory that holds a copy of `bytes` at `source` (host or device) by the time it returns.
DeviceBuffer upload(int gpu, const void* source, std::size_t bytes);

/// Calls `enqueue` with a new stream of the GPU, and waits for that stream alone. `action` is as for `check`.
void run_now(int gpu, std::string_view action, const std::function<void(cudaStream_t)>& enqueue);

/// Copies between any two addresses and waits, without waiting for the GPU's other streams.
void copy_now(int gpu, void* target, const void* source, std::size_t bytes);

/// A stream that does not synchronise with the default stream.
OwnedStream make_stream(int gpu);

Event make_event(int gpu, unsigned flags = cudaEventDisableTiming);

void record(const Event& event, cudaStream_t stream);
void await(cudaStream_t stream, const Event& event);
bool has_passed(const Event& event);

/// What `later` gets from now on waits for all that `earlier` has. Both are of the current context, as is `mark`.
void order(cudaStream_t earlier, cudaStream_t later, const Event& mark);

}  // namespace texfft::detail
