#include <texfft/core/captures.hpp>

#include <atomic>
#include <exception>
#include <utility>

namespace texfft::detail {
namespace {

/// The contents of a CUDA user object.
struct Kept {
  std::shared_ptr<const void> object;
  Kept* next = nullptr;
};

/// A list of what ended graphs kept. CUDA reports an end on a thread of its own, which may neither call CUDA nor wait
/// for a lock, so that thread only adds to this list.
std::atomic<Kept*> left = nullptr;

void leave(void* contents) {
  auto* kept = static_cast<Kept*>(contents);
  kept->next = left.load();
  while (!left.compare_exchange_weak(kept->next, kept)) {
  }
}

struct Capture {
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
};

Capture capture_of(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  Capture found;
  check(cudaStreamGetCaptureInfo(stream, &status, &found.id, &found.graph), "asking for the graph being captured");
  return found;
}

}  // namespace

LaunchableGraph capture(Stream stream, cudaStreamCaptureMode mode, const std::function<void()>& work) {
  const Context& context = Context::of(current_gpu());
  check(cudaStreamBeginCapture(stream, mode), "starting to capture a graph");
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  const Owner<cudaGraph_t, cudaGraphDestroy> owner(captured, {&context});
  if (failure) std::rethrow_exception(failure);
  check(status, "capturing a graph");
  cudaGraphExec_t graph = nullptr;
  check(cudaGraphInstantiate(&graph, captured, 0), "instantiating a graph");
  return {graph, {&context}};
}

std::uint64_t capture_id(Stream stream) { return capture_of(stream).id; }

void keep_for_graph(Stream stream, std::shared_ptr<const void> object) {
  cudaGraph_t graph = capture_of(stream).graph;
  auto* kept = new Kept{std::move(object)};
  cudaUserObject_t handle = nullptr;
  const cudaError_t created = cudaUserObjectCreate(&handle, kept, leave, 1, cudaUserObjectNoDestructorSync);
  if (created != cudaSuccess) delete kept;
  check(created, "making a user object");
  const cudaError_t retained = cudaGraphRetainUserObject(graph, handle, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) cudaUserObjectRelease(handle);
  check(retained, "giving a graph what it uses");
}

void drop_what_graphs_left() {
  if (left.load(std::memory_order_relaxed) == nullptr) return;
  for (Kept* kept = left.exchange(nullptr); kept != nullptr;) delete std::exchange(kept, kept->next);
}

}  // namespace texfft::detail
