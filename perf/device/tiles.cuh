#pragma once

// The kernels around cuFFT in its convolution pipelines. Arrays of tiles hold under 2^32 elements.

#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/conv/border.cuh>
#include <texfft/perf/device/overlap.cuh>

namespace texfft::perf {

inline constexpr int kChunkCount = kTileChunk / kThreads;

/// The block's `kTileChunk` elements of one tile, of which each thread moves `kChunkCount`. Only a `Volume` pays for
/// the divisions of a third axis.
template <bool Volume>
class Chunk {
 public:
  TEXFFT_DEVICE explicit Chunk(const Tiling& tiling)
      : width_(static_cast<unsigned>(tiling.x.tile)),
        height_(static_cast<unsigned>(tiling.y.tile)),
        size_((Volume ? static_cast<unsigned>(tiling.z.tile) : 1) * height_ * width_) {
    const unsigned chunks = (size_ + kTileChunk - 1) / kTileChunk;
    const unsigned tile = detail::block_index() / chunks;
    const auto across = static_cast<unsigned>(tiling.x.count);
    const unsigned layer = Volume ? tile / across / static_cast<unsigned>(tiling.y.count) : 0;
    front = layer * tiling.z.step;
    top = (tile / across - layer * tiling.y.count) * tiling.y.step;
    left = tile % across * tiling.x.step;
    start_ = tile * size_;
    first_ = detail::block_index() % chunks * kTileChunk + detail::thread_index();
  }

  // Of the thread's element `i`: whether the tile has it, its place in the tile, and its place in the array of tiles.
  [[nodiscard]] TEXFFT_DEVICE bool has(int i) const { return first_ + i * kThreads < size_; }
  [[nodiscard]] TEXFFT_DEVICE Index plane(int i) const {
    return Volume ? (first_ + i * kThreads) / width_ / height_ : 0;
  }
  [[nodiscard]] TEXFFT_DEVICE Index row(int i) const { return (first_ + i * kThreads) / width_ - plane(i) * height_; }
  [[nodiscard]] TEXFFT_DEVICE Index column(int i) const { return (first_ + i * kThreads) % width_; }
  [[nodiscard]] TEXFFT_DEVICE unsigned offset(int i) const { return start_ + first_ + i * kThreads; }

  /// The tile's first output.
  Index front, top, left;

 private:
  unsigned width_, height_, size_, start_, first_;
};

template <class T, bool Volume, detail::Border Border>
TEXFFT_KERNEL(kThreads, 1)
cut(const T* signal, T* tiles, Tiling tiling) {
  const Chunk<Volume> chunk(tiling);
  T values[kChunkCount];
#pragma unroll
  for (int i = 0; i < kChunkCount; ++i) {
    const Index z = Volume ? detail::fold(Border, chunk.front + chunk.plane(i) - tiling.z.lead, tiling.z.extent) : 0;
    const Index y = detail::fold(Border, chunk.top + chunk.row(i) - tiling.y.lead, tiling.y.extent);
    const Index x = detail::fold(Border, chunk.left + chunk.column(i) - tiling.x.lead, tiling.x.extent);
    values[i] = z >= 0 && y >= 0 && x >= 0 ? signal[(z * tiling.y.extent + y) * tiling.x.extent + x] : T{};
  }
#pragma unroll
  for (int i = 0; i < kChunkCount; ++i) {
    if (chunk.has(i)) tiles[chunk.offset(i)] = values[i];
  }
}

/// The output that an element of a tile stands for, or -1. The tile's first output is `start`.
TEXFFT_DEVICE Index output_along(const TileAxis& axis, Index start, Index element) {
  const Index kept = element - axis.skip;
  return kept >= 0 && kept < axis.step && start + kept < axis.extent ? start + kept : -1;
}

template <class T, bool Volume>
TEXFFT_KERNEL(kThreads, 1)
paste(const T* tiles, T* output, Tiling tiling) {
  const Chunk<Volume> chunk(tiling);
  T values[kChunkCount];
#pragma unroll
  for (int i = 0; i < kChunkCount; ++i) values[i] = chunk.has(i) ? tiles[chunk.offset(i)] : T{};
#pragma unroll
  for (int i = 0; i < kChunkCount; ++i) {
    const Index z = Volume ? output_along(tiling.z, chunk.front, chunk.plane(i)) : 0;
    const Index y = output_along(tiling.y, chunk.top, chunk.row(i));
    const Index x = output_along(tiling.x, chunk.left, chunk.column(i));
    if (z >= 0 && y >= 0 && x >= 0) output[(z * tiling.y.extent + y) * tiling.x.extent + x] = values[i];
  }
}

/// Writes a value in the stream's order, which a copy from the host cannot promise to do without waiting.
template <class T>
TEXFFT_KERNEL(1, 1)
put(T* place, T value) {
  *place = value;
}

/// Two bins, so that a thread moves at least 16 bytes at once.
template <class Real>
struct alignas(16) Bins {
  Complex<Real> first, second;
};

/// Multiplies spectra of `period` bins each by the filter's. An odd bin at the end takes its padding along.
template <class Real>
TEXFFT_KERNEL(kThreads, 1)
multiply(Bins<Real>* spectra, const Complex<Real>* filter, unsigned pairs, unsigned period) {
  const unsigned pair = detail::block_index() * kThreads + detail::thread_index();
  if (pair >= pairs) return;
  const Bins<Real> bins = spectra[pair];
  const unsigned bin = 2 * pair % period;
  spectra[pair] = {bins.first * detail::load_read_only(filter + bin),
                   bins.second * detail::load_read_only(filter + (bin + 1 == period ? 0 : bin + 1))};
}

}  // namespace texfft::perf
