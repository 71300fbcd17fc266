#pragma once

#include <optional>

#include <texfft/core/cuda.hpp>
#include <texfft/core/types.hpp>
#include <texfft/lut/device/storage.cuh>

namespace texfft::detail {

/// A filled table in device memory.
struct Entries {
  DeviceBuffer memory;
  Extent extent;
  int entry_bytes = 0;
  Index pitch = 0;  ///< bytes between rows

  [[nodiscard]] Index bytes() const { return pitch * extent.height; }
};

constexpr bool is_texture(Storage storage) { return storage >= Storage::texture1d; }
constexpr bool is_texture2d(Storage storage) { return storage > Storage::texture1d; }

/// A texture object over `entries`, which must outlive it, or over its own copy of them in a CUDA array.
class Texture {
 public:
  Texture(int gpu, Storage storage, const Entries& entries);
  ~Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  [[nodiscard]] cudaTextureObject_t handle() const { return handle_; }
  [[nodiscard]] bool has_own_copy() const { return array_ != nullptr; }

 private:
  const Context& context_;
  Owner<cudaArray_t, cudaFreeArray> array_;
  cudaTextureObject_t handle_ = 0;
  std::optional<Drain> drain_;  ///< a kernel may still be reading the texture
};

}  // namespace texfft::detail
