#pragma once

#include <memory>
#include <vector>

#include <texfft/multigpu/sharing.hpp>

namespace texfft {

struct Shard {
  int gpu = 0;
  Share share;
  void* data = nullptr;  ///< null if the share is empty
};

/// An array that stays spread over GPUs from call to call. A MultiPlan or a MultiConvolver makes it, uninitialised,
/// and any other that splits its own array alike accepts it. Copies share the memory.
class ShardedArray {
 public:
  ShardedArray(const detail::multi::Cut& cut, const detail::multi::Team& team);

  /// One for each entry of the GpuList.
  [[nodiscard]] const std::vector<Shard>& shards() const { return shards_; }
  [[nodiscard]] ElementType type() const { return type_; }

  /// The whole array is dense, on the host or on any GPU. Both wait until the copy is done.
  void copy_from(InputPointer whole) const;
  void copy_to(OutputPointer whole) const;

 private:
  ElementType type_;
  std::vector<Shard> shards_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace texfft
