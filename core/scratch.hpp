#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include <texfft/core/captures.hpp>
#include <texfft/core/cuda.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// Scratch memory for the plans of one context. Calls that may run at the same time get different buffers, and none
/// waits for another.
class ScratchPool {
 public:
  /// A call that holds a workspace may need scratch for a generic kernel too, so each purpose has its own pool.
  enum class Purpose { workspace, generic_kernel };

  /// That of the current context on the GPU. It lives as long as any plan holds it.
  static std::shared_ptr<const ScratchPool> get(int gpu, Purpose purpose) {
    return shared_on<ScratchPool>(gpu, concat(static_cast<int>(purpose)),
                                  [&] { return std::make_shared<ScratchPool>(gpu); });
  }

  explicit ScratchPool(int gpu) : gpu_(gpu) {}

  /// Makes sure of one buffer that large, so that a plan's calls on one stream allocate nothing.
  void reserve(std::size_t bytes) const {
    const std::scoped_lock lock(mutex_);
    const auto serves = [&](const auto& buffer) { return buffer->bytes >= bytes && buffer.use_count() == 1; };
    if (bytes > 0 && std::ranges::none_of(buffers_, serves)) add(bytes);
  }

  /// Calls `work(address)`, which enqueues on `stream` and must not use this pool. The pool's context must be current.
  void use(std::size_t bytes, Stream stream, const std::function<void(void*)>& work) const {
    drop_what_graphs_left();
    Sequence user = {.captured = capturing(stream), .stream = stream};
    unsigned long long stream_id = 0;  // to ask for it would invalidate a capture
    if (!user.captured) check(cudaStreamGetId(stream, &stream_id), "asking for a stream's id");
    user.id = user.captured ? capture_id(stream) : stream_id;

    const std::scoped_lock lock(mutex_);
    const std::shared_ptr<Buffer> buffer = find(bytes, user);
    if (user.captured && buffer->user != user) keep_for_graph(stream, buffer);
    buffer->user = user;
    work(buffer->memory.get());
    if (!user.captured) record(buffer->last_use, stream);
  }

 private:
  /// Calls that CUDA runs in order: those on one stream, or those that one capture takes from one stream.
  struct Sequence {
    bool captured = false;
    std::uint64_t id = 0;  ///< of the stream, or of the capture
    Stream stream = nullptr;

    bool operator==(const Sequence&) const = default;
  };

  /// A graph that uses a buffer is one of its owners.
  struct Buffer {
    DeviceBuffer memory;
    std::size_t bytes = 0;
    Event last_use;
    Sequence user;
  };

  /// The buffers are in order of size, so a graph takes no larger one than it must.
  std::shared_ptr<Buffer> find(std::size_t bytes, const Sequence& user) const {
    for (const auto& buffer : buffers_) {
      if (buffer->bytes >= bytes && buffer->user == user) return buffer;
    }
    for (const auto& buffer : buffers_) {
      if (buffer->bytes >= bytes && buffer.use_count() == 1 && has_passed(buffer->last_use)) return buffer;
    }
    return add(bytes);
  }

  /// With sizes that double, all that a stream has outgrown are together smaller than the buffer that it uses.
  std::shared_ptr<Buffer> add(std::size_t bytes) const {
    bytes = std::bit_ceil(bytes);
    const auto place = std::ranges::upper_bound(buffers_, bytes, {}, &Buffer::bytes);
    return *buffers_.insert(place, std::make_shared<Buffer>(Buffer{allocate(gpu_, bytes), bytes, make_event(gpu_)}));
  }

  int gpu_;
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<Buffer>> buffers_;
};

}  // namespace texfft::detail
