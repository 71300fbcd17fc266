#include <texfft/core/captures.hpp>

#include <atomic>
#include <utility>

#include <texfft/core/cuda.hpp>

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
  Capture capture;
  check(cudaStreamGetCaptureInfo(stream, &status, &capture.id, &capture.graph), "asking for the graph being captured");
  return capture;
}

}  // namespace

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
