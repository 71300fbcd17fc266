#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>

namespace texfft::detail {

/// Throws DeviceError, naming `action` ("copying the table"), unless `status` is success.
void check(cudaError_t status, std::string_view action);

int current_gpu();

/// Makes a GPU current, and restores the caller's at the end of the scope. It makes no context on the caller's.
class DeviceGuard {
 public:
  explicit DeviceGuard(int gpu);
  /// For destructors: if it cannot switch, it does nothing.
  DeviceGuard(int gpu, std::nothrow_t /*tag*/) noexcept;
  ~DeviceGuard();
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  bool switched_ = false;
};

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

/// A deleter that calls `Destroy` with the handle's own GPU current. It never throws, and disturbs no capture.
template <auto Destroy>
struct DestroyOn {
  int gpu = 0;

  template <class Handle>
  void operator()(Handle handle) const noexcept {
    const DeviceGuard guard(gpu, std::nothrow);
    const RelaxedCapture relaxed;
    Destroy(handle);
  }
};

/// The move-only owner of a CUDA handle, which remembers its GPU.
template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyOn<Destroy>>;

using DeviceBuffer = Owner<void*, cudaFree>;
using OwnedStream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;

/// As `check`, but a lack of memory becomes OutOfMemory, with the bytes needed and free on the current GPU.
void check_allocation(cudaError_t status, std::size_t bytes);

/// Device memory, uninitialised; null for 0 bytes.
DeviceBuffer allocate(int gpu, std::size_t bytes);

/// Its destructor waits for the work that is enqueued on a GPU. Declare it after the member that such work may use.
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

/// Copies between any two addresses and waits, without waiting for the GPU's other streams.
void copy_now(int gpu, void* target, const void* source, std::size_t bytes);

/// A stream that does not synchronise with the default stream.
OwnedStream make_stream(int gpu);

Event make_event(int gpu, unsigned flags = cudaEventDisableTiming);

}  // namespace texfft::detail
