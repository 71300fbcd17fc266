#include <texfft/lut/table_memory.hpp>

#include <texfft/core/integers.hpp>
#include <texfft/core/limits.hpp>

namespace texfft::detail {
namespace {

/// Matches `Texel` in core/device/hardware.cuh.
cudaChannelFormatDesc channels(int entry_bytes) {
  if (entry_bytes == 16) return {32, 32, 32, 32, cudaChannelFormatKindSigned};
  return {32, entry_bytes == 8 ? 32 : 0, 0, 0, cudaChannelFormatKindFloat};
}

}  // namespace

void TableMemory::build(int gpu, Storage storage, Extent extent, int entry_bytes,
                        const std::function<void(void*, Index, Stream)>& fill) {
  const std::size_t width = extent.width;
  const std::size_t height = extent.height;
  const Index alignment = storage == Storage::texture2d_pitched ? limits_of(gpu).pitch_alignment : 1;
  const Index pitch = round_up(Index{extent.width} * entry_bytes, alignment);
  bytes_ = pitch * extent.height;
  linear_ = allocate(gpu, round_up(bytes_, sizeof(SharedPiece)));
  run_now(gpu, "building a twiddle table", [&](Stream stream) { fill(linear_.get(), pitch, stream); });
  if (!is_texture(storage)) return;

  context_ = &Context::of(gpu);
  const ContextGuard guard(*context_);
  const cudaChannelFormatDesc format = channels(entry_bytes);
  cudaResourceDesc resource{};
  if (storage == Storage::texture1d) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {linear_.get(), format, static_cast<std::size_t>(bytes_)};
  } else if (storage == Storage::texture2d_pitched) {
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {linear_.get(), format, width, height, static_cast<std::size_t>(pitch)};
  } else {
    cudaArray_t& array = resource.res.array.array;
    resource.resType = cudaResourceTypeArray;
    check_allocation(cudaMallocArray(&array, &format, width, height, cudaArrayDefault), bytes_);
    array_ = {array, {context_}};
    run_now(gpu, "waiting for a table's array", [&](Stream stream) {
      check(cudaMemcpy2DToArrayAsync(array, 0, 0, linear_.get(), pitch, width * entry_bytes, height,
                                     cudaMemcpyDeviceToDevice, stream),
            "copying a table into its array");
    });
    linear_.reset();
  }
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = storage == Storage::texture2d_filtered ? cudaFilterModeLinear : cudaFilterModePoint;
  Drain drain(gpu);
  check(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr), "creating a texture");
  drain_ = std::move(drain);
}

TableMemory::~TableMemory() {
  if (!drain_) return;
  drain_.reset();
  DestroyIn<cudaDestroyTextureObject>{context_}(texture_);
}

}  // namespace texfft::detail
