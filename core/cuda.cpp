#include <texfft/core/cuda.hpp>

#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/transfers.hpp>

namespace texfft::detail {

void throw_failure(int status, const std::string& message) {
  hold_while_exiting();
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw DeviceError(message);
}

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so the caller's next check must not meet it again
  throw_failure(status, concat("CUDA failed while ", action, ": ", cudaGetErrorString(status)));
}

int current_gpu() {
  int gpu = 0;
  check(cudaGetDevice(&gpu), "asking for the current GPU");
  return gpu;
}

bool capturing(cudaStream_t stream) {
  // The legacy stream cannot be captured, and to ask about it fails while a blocking stream is.
  if (stream == nullptr || stream == cudaStreamLegacy) return false;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "asking whether the stream is being captured");
  return status == cudaStreamCaptureStatusActive;
}

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return free;
}

void check_allocation(cudaError_t status, std::size_t bytes) {
  if (status != cudaErrorMemoryAllocation) return check(status, "allocating memory");
  cudaGetLastError();
  throw OutOfMemory(
      concat("GPU ", current_gpu(), " is out of memory: ", bytes, " bytes needed, ", free_memory(), " free"));
}

DeviceBuffer allocate(int gpu, std::size_t bytes) {
  if (bytes == 0) return {};
  const Context& context = Context::of(gpu);
  const ContextGuard guard(context);
  const RelaxedCapture relaxed;
  void* address = nullptr;
  check_allocation(cudaMalloc(&address, bytes), bytes);
  return {address, {&context}};
}

DeviceBuffer upload(int gpu, const void* source, std::size_t bytes) {
  DeviceBuffer buffer = allocate(gpu, bytes);
  copy_now(gpu, buffer.get(), source, bytes);
  return buffer;
}

void run_now(int gpu, std::string_view action, const std::function<void(cudaStream_t)>& enqueue) {
  const DeviceGuard guard(gpu);
  const RelaxedCapture relaxed;
  const OwnedStream stream = make_stream(gpu);
  enqueue(stream.get());
  check(cudaStreamSynchronize(stream.get()), action);
}

void copy_now(int gpu, void* target, const void* source, std::size_t bytes) {
  if (bytes == 0) return;
  run_now(gpu, "waiting for a copy", [&](cudaStream_t stream) {
    enqueue_copy(target, memory_of(target), source, memory_of(source), bytes, stream);
  });
}

OwnedStream make_stream(int gpu) {
  const Context& context = Context::of(gpu);
  const ContextGuard guard(context);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, {&context}};
}

Event make_event(int gpu, unsigned flags) {
  const Context& context = Context::of(gpu);
  const ContextGuard guard(context);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return {event, {&context}};
}

void record(const Event& event, cudaStream_t stream) {
  check(cudaEventRecord(event.get(), stream), "recording an event");
}

void await(cudaStream_t stream, const Event& event) {
  check(cudaStreamWaitEvent(stream, event.get(), cudaEventWaitDefault), "ordering two streams");
}

bool has_passed(const Event& event) {
  const RelaxedCapture relaxed;
  const cudaError_t status = cudaEventQuery(event.get());
  if (status != cudaErrorNotReady) check(status, "asking whether an event has passed");
  return status == cudaSuccess;
}

void order(cudaStream_t earlier, cudaStream_t later, const Event& mark) {
  record(mark, earlier);
  await(later, mark);
}

}  // namespace texfft::detail
