#include "graphs.hpp"

#include <atomic>
#include <utility>

#include <texfft/core/cuda.hpp>

namespace texfft::python {
namespace {

namespace nb = nanobind;

/// The contents of a CUDA user object.
struct Kept {
  nb::object objects;
  Kept* next = nullptr;
};

/// A list of what ended graphs kept. CUDA reports an end on a thread of its own, which may neither call CUDA nor wait
/// for the GIL, so that thread only adds to this list.
std::atomic<Kept*> left = nullptr;

void leave(void* contents) {
  auto* kept = static_cast<Kept*>(contents);
  kept->next = left.load();
  while (!left.compare_exchange_weak(kept->next, kept)) {
  }
}

}  // namespace

void keep_for_graph(int gpu, Stream stream, nb::handle objects) {
  const detail::DeviceGuard guard(gpu);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  detail::check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "asking for the graph being captured");

  auto* kept = new Kept{nb::borrow(objects)};
  cudaUserObject_t object = nullptr;
  const cudaError_t created = cudaUserObjectCreate(&object, kept, leave, 1, cudaUserObjectNoDestructorSync);
  if (created != cudaSuccess) delete kept;
  detail::check(created, "making a user object");
  const cudaError_t retained = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) cudaUserObjectRelease(object);
  detail::check(retained, "giving a call's arrays to its graph");
}

void drop_what_graphs_left() {
  if (left.load(std::memory_order_relaxed) == nullptr) return;
  for (Kept* kept = left.exchange(nullptr); kept != nullptr;) delete std::exchange(kept, kept->next);
}

}  // namespace texfft::python
