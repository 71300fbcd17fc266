#include <texfft/lut/texture.hpp>

namespace texfft::detail {
namespace {

/// Matches `Texel` in core/device/hardware.cuh.
cudaChannelFormatDesc channels(int entry_bytes) {
  if (entry_bytes == 16) return {32, 32, 32, 32, cudaChannelFormatKindSigned};
  return {32, entry_bytes == 8 ? 32 : 0, 0, 0, cudaChannelFormatKindFloat};
}

Owner<cudaArray_t, cudaFreeArray> copy_to_array(int gpu, const Entries& entries) {
  const cudaChannelFormatDesc format = channels(entries.entry_bytes);
  const auto width = static_cast<std::size_t>(entries.extent.width);
  const auto height = static_cast<std::size_t>(entries.extent.height);
  cudaArray_t array = nullptr;
  check_allocation(cudaMallocArray(&array, &format, width, height, cudaArrayDefault), entries.bytes());
  Owner<cudaArray_t, cudaFreeArray> owner(array, {&Context::of(gpu)});
  const OwnedStream stream = make_stream(gpu);
  check(cudaMemcpy2DToArrayAsync(array, 0, 0, entries.memory.get(), entries.pitch, width * entries.entry_bytes, height,
                                 cudaMemcpyDeviceToDevice, stream.get()),
        "copying a table into its array");
  check(cudaStreamSynchronize(stream.get()), "waiting for a table's array");
  return owner;
}

}  // namespace

Texture::Texture(int gpu, Storage storage, const Entries& entries) : context_(Context::of(gpu)), drain_(gpu) {
  const ContextGuard guard(context_);
  cudaResourceDesc resource{};
  if (storage == Storage::texture1d) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {entries.memory.get(), channels(entries.entry_bytes),
                           static_cast<std::size_t>(entries.bytes())};
  } else if (storage == Storage::texture2d_pitched) {
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {entries.memory.get(), channels(entries.entry_bytes),
                            static_cast<std::size_t>(entries.extent.width),
                            static_cast<std::size_t>(entries.extent.height), static_cast<std::size_t>(entries.pitch)};
  } else {
    array_ = copy_to_array(gpu, entries);
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_.get();
  }
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = storage == Storage::texture2d_filtered ? cudaFilterModeLinear : cudaFilterModePoint;
  check(cudaCreateTextureObject(&handle_, &resource, &sampling, nullptr), "creating a texture");
}

Texture::~Texture() {
  drain_.reset();
  DestroyIn<cudaDestroyTextureObject>{&context_}(handle_);
}

}  // namespace texfft::detail
