#pragma once

#include <functional>
#include <optional>

#include <texfft/core/cuda.hpp>
#include <texfft/core/types.hpp>
#include <texfft/lut/device/storage.cuh>

namespace texfft::detail {

constexpr bool is_texture(Storage storage) { return storage >= Storage::texture1d; }
constexpr bool is_texture2d(Storage storage) { return storage > Storage::texture1d; }

/// A table's entries on a GPU, and the texture over them if its storage is one. It is empty until it is built.
class TableMemory {
 public:
  TableMemory() = default;
  ~TableMemory();
  TableMemory(const TableMemory&) = delete;
  TableMemory& operator=(const TableMemory&) = delete;

  [[nodiscard]] TableHandle handle() const { return {linear_.get(), texture_}; }
  [[nodiscard]] Index bytes() const { return bytes_; }

  /// `fill` enqueues what writes the entries, in rows that are `pitch` bytes apart.
  void build(int gpu, Storage storage, Extent extent, int entry_bytes,
             const std::function<void(void* entries, Index pitch, Stream)>& fill);

 private:
  const Context* context_ = nullptr;
  Index bytes_ = 0;
  DeviceBuffer linear_;  ///< null once the entries are in an array
  Owner<cudaArray_t, cudaFreeArray> array_;
  cudaTextureObject_t texture_ = 0;
  std::optional<Drain> drain_;  ///< a kernel may still be reading the texture
};

}  // namespace texfft::detail
