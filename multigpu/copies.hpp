#pragma once

#include <cstddef>

#include <texfft/core/cuda.hpp>
#include <texfft/core/device.hpp>
#include <texfft/core/driver.hpp>
#include <texfft/core/transfers.hpp>
#include <texfft/multigpu/split.hpp>

/// Memory on the host and on GPUs, and copies between the parts of an array.
namespace texfft::detail::multi {

using detail::await_default_stream;
using detail::kPageable;
using detail::kPinned;

inline int memory_on(Device device) { return device.is_gpu() ? device.ordinal() : kPageable; }

/// Memory that grows on demand, and loses what it held when it does.
class Store {
 public:
  explicit Store(int memory) : memory_(memory) {}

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
  std::byte* address = nullptr;
  int memory = kPageable;
};

using Parts = std::vector<Part>;

/// `height` runs of `width` bytes, which start `pitch` apart.
struct Block {
  std::byte* address = nullptr;
  int memory = kPageable;
  Index width = 0;
  Index height = 1;
  Index pitch = 0;

  [[nodiscard]] Index bytes() const { return width * height; }
  [[nodiscard]] bool contiguous() const { return height == 1 || pitch == width; }
};

/// Where `range` lies within `part`.
Block block_of(const Cut& cut, const Part& part, Range range);

/// The blocks have one width and height. If both are on the host it is done on return. Otherwise it is enqueued on
/// `stream`, which belongs to the GPU of one of them.
void copy_block(const Block& target, const Block& source, Stream stream);

/// What `copy_block` enqueues for blocks with gaps on two GPUs.
void copy_between_gpus(const Block& target, const Block& source, Stream stream);

/// Copies all that the two parts have in common. `target` may pass the ends of a periodic array.
void copy_common(const Cut& cut, const Part& target, const Part& source, Stream stream);

/// The way that a copy takes from one GPU to another.
enum class Route { same_gpu, peer, through_host };

/// Gives `from` access to the memory of `to`, if the machine allows.
Route connect(int from, int to);

const char* name_of(Route route);

}  // namespace texfft::detail::multi
