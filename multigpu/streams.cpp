#include <texfft/multigpu/streams.hpp>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail::multi {

void check_stream(Stream stream, int gpu, std::string_view name) {
  if (stream == nullptr) return;
  if (capturing(stream))
    throw Unsupported(concat(name, " is being captured, and a shared call cannot go into a graph"));
  int owner = gpu;
  check(cudaStreamGetDevice(stream, &owner), "asking for a stream's GPU");
  if (owner != gpu) throw InvalidArgument(concat(name, " belongs to GPU ", owner, ", but its share is on GPU ", gpu));
}

void record(const Event& event, const OwnedStream& stream) {
  check(cudaEventRecord(event.get(), stream.get()), "recording an event");
}

void await(const OwnedStream& stream, const Event& event) {
  check(cudaStreamWaitEvent(stream.get(), event.get(), cudaEventWaitDefault), "ordering two streams");
}

}  // namespace texfft::detail::multi
