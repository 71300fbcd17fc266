#pragma once

#include <cstddef>

#include <texfft/core/transfers.hpp>
#include <texfft/multigpu/split.hpp>

/// Memory on the host and on GPUs, and copies between the parts of an array.
namespace texfft::detail::multi {

inline int memory_on(Device device) { return device.is_gpu() ? device.ordinal() : kPageable; }
inline Device device_with(int memory) { return memory >= 0 ? Device::gpu(memory) : Device::cpu(); }

/// Memory that grows on demand, and loses what it held when it does.
class Store {
 public:
  explicit Store(int memory, Index bytes = 0) : memory_(memory) { reserve(bytes); }

  void reserve(Index bytes);

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_.get()); }
  [[nodiscard]] int memory() const { return memory_; }
  [[nodiscard]] WorkspaceView view() const { return {data(), static_cast<std::size_t>(bytes_)}; }

 private:
  int memory_;
  Index bytes_ = 0;
  std::shared_ptr<void> data_;
};

/// A range of a Cut, stored densely.
struct Part {
  Range range;
  const void* address = nullptr;
  int memory = kPageable;
};

using Parts = std::vector<Part>;

/// Where `range` lies within `part`.
ByteBlock block_of(const Cut& cut, const Part& part, Range range);

/// As `enqueue_copy`, but if both blocks are on the host it is done on return.
void copy_block(const ByteBlock& target, const ByteBlock& source, Stream stream);

/// Copies all that the two parts have in common. `target` may pass the ends of a periodic array.
void copy_common(const Cut& cut, const Part& target, const Part& source, Stream stream);

/// Gives `from` access to the memory of `to`, if the machine allows. Returns the name of the route that a copy takes.
const char* connect(int from, int to);

}  // namespace texfft::detail::multi
