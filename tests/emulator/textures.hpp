#pragma once

#include <cstddef>

#include <texfft/tests/emulator/state.hpp>

namespace texfft::emulator {

// The same on every model.
inline constexpr int kLinearTextureWidth = 1 << 28;
inline constexpr int kTextureWidth = 131072;
inline constexpr int kTextureHeight = 65536;
inline constexpr int kPitchedTextureHeight = 65000;
inline constexpr std::size_t kTextureAlignment = 512;
inline constexpr std::size_t kPitchAlignment = 32;

/// A texture object. A CUDA array is described in the same way.
struct Texture {
  static constexpr const char* kKind = "the texture or array";
  int gpu = 0;
  char* texels = nullptr;
  cudaChannelFormatDesc format{};
  long width = 0;
  long height = 0;  ///< 0 over linear memory
  long pitch = 0;
  bool interpolates = false;

  [[nodiscard]] int texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }

  /// Each writes a texel of `bytes` to `result`.
  void fetch(int axes, int x, int y, void* result, int bytes) const;
  void sample(float x, float y, void* result, int bytes) const;
};
using Textures = Handles<cudaTextureObject_t, Texture>;

}  // namespace texfft::emulator
