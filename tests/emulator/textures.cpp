#include <texfft/tests/emulator/textures.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include <texfft/tests/emulator/memory.hpp>
#include <texfft/tests/emulator/streams.hpp>

namespace texfft::emulator {
namespace {

using Arrays = Handles<cudaArray_t, Texture>;

/// The filter's weights have 8 fraction bits.
constexpr double kFilterSteps = 256;

const char* clamped_texel(const Texture& texture, double x, double y) {
  const auto index = [](double at, long extent) {
    return at >= 0 ? static_cast<long>(std::min(at, static_cast<double>(extent - 1))) : 0;
  };
  return texture.texels + index(y, texture.height) * texture.pitch + index(x, texture.width) * texture.texel_bytes();
}

/// Blends the four texels whose centres surround (x, y). A texel of no weight is not read.
void interpolate(const Texture& texture, double x, double y, float* channels) {
  x = std::round((x - 0.5) * kFilterSteps) / kFilterSteps;
  y = std::round((y - 0.5) * kFilterSteps) / kFilterSteps;
  for (int channel = 0; channel < texture.texel_bytes() / 4; ++channel) {
    double sum = 0;
    for (const double row : {std::floor(y), std::floor(y) + 1}) {
      for (const double column : {std::floor(x), std::floor(x) + 1}) {
        const double weight = (1 - std::abs(x - column)) * (1 - std::abs(y - row));
        if (weight > 0) sum += weight * reinterpret_cast<const float*>(clamped_texel(texture, column, row))[channel];
      }
    }
    channels[channel] = static_cast<float>(sum);
  }
}

/// Kernels read one or two float channels, or four int channels.
void check_format(const Texture& texture) {
  const int bytes = texture.texel_bytes();
  const cudaChannelFormatKind kind = bytes == 16 ? cudaChannelFormatKindSigned : cudaChannelFormatKindFloat;
  require(texture.format.x == 32 && (bytes == 4 || bytes == 8 || bytes == 16) && texture.format.f == kind,
          cudaErrorInvalidChannelDescriptor, "a texel must be float, float2 or int4");
}

void check_extents(const Texture& texture, long widest, long tallest) {
  require(texture.width > 0 && texture.width <= widest && texture.height <= tallest, cudaErrorInvalidValue,
          "a texture cannot be ", texture.width, " by ", texture.height);
}

Texture over_memory(void* texels, std::size_t bytes, const cudaChannelFormatDesc& format) {
  const Region* region = region_of(texels, bytes);
  require(region != nullptr && reinterpret_cast<std::uintptr_t>(texels) % kTextureAlignment == 0, cudaErrorInvalidValue,
          "a texture needs device memory aligned to ", kTextureAlignment, " bytes");
  const Texture texture = {.gpu = region->gpu, .texels = static_cast<char*>(texels), .format = format};
  check_format(texture);
  return texture;
}

Texture describe(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return *Arrays::at(resource.res.array.array);
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    Texture texture = over_memory(linear.devPtr, linear.sizeInBytes, linear.desc);
    texture.width = static_cast<long>(linear.sizeInBytes) / texture.texel_bytes();
    check_extents(texture, kLinearTextureWidth, 0);
    return texture;
  }
  const auto& pitched = resource.res.pitch2D;
  Texture texture = over_memory(pitched.devPtr, pitched.pitchInBytes * pitched.height, pitched.desc);
  texture.width = static_cast<long>(pitched.width);
  texture.height = static_cast<long>(pitched.height);
  texture.pitch = static_cast<long>(pitched.pitchInBytes);
  check_extents(texture, kTextureWidth, kPitchedTextureHeight);
  require(texture.pitch % kPitchAlignment == 0 && texture.pitch >= texture.width * texture.texel_bytes(),
          cudaErrorInvalidValue, "a texture cannot have a pitch of ", texture.pitch);
  return texture;
}

}  // namespace

void Texture::fetch(int axes, int x, int y, void* result, int bytes) const {
  require(axes == (height == 0 ? 1 : 2) && bytes == texel_bytes(), cudaErrorInvalidTexture,
          "a fetch does not match its texture");
  require(x >= 0 && x < width, cudaErrorIllegalAddress, "texel ", x, " is outside a texture of ", width);
  require(y >= 0 && y < std::max(height, 1L), cudaErrorIllegalAddress, "row ", y, " is outside a texture of ", height);
  std::memcpy(result, texels + y * pitch + long{x} * bytes, bytes);
}

void Texture::sample(float x, float y, void* result, int bytes) const {
  require(height > 0 && bytes == texel_bytes(), cudaErrorInvalidTexture, "a sample does not match its texture");
  if (interpolates) return interpolate(*this, x, y, static_cast<float*>(result));
  std::memcpy(result, clamped_texel(*this, x, y), bytes);
}

}  // namespace texfft::emulator

using namespace texfft::emulator;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width, size_t height,
                            unsigned /*flags*/) {
  return api([&] {
    Texture texture = {
        .gpu = current_gpu(), .format = *desc, .width = static_cast<long>(width), .height = static_cast<long>(height)};
    check_format(texture);
    check_extents(texture, kTextureWidth, kTextureHeight);
    require(height > 0, cudaErrorNotSupported, "the emulator's arrays are 2D");
    texture.pitch = texture.width * texture.texel_bytes();
    texture.texels = static_cast<char*>(allocate(texture.gpu, texture.pitch * height));
    *array = Arrays::add(std::make_shared<Texture>(texture));
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  if (array == nullptr) return cudaSuccess;
  void* texels = nullptr;
  const cudaError_t status = api([&] {
    texels = Arrays::at(array)->texels;
    Arrays::remove(array);
  });
  return status != cudaSuccess ? status : cudaFree(texels);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  Texture array;
  const cudaError_t status = api([&] {
    array = *Arrays::at(dst);
    require(std::cmp_less_equal(wOffset + width, array.pitch) && std::cmp_less_equal(hOffset + height, array.height),
            cudaErrorInvalidValue, "the copy overruns the array");
  });
  if (status != cudaSuccess) return status;
  char* corner = array.texels + hOffset * array.pitch + wOffset;
  return cudaMemcpy2DAsync(corner, array.pitch, src, spitch, width, height, kind, stream);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* pTexObject, const cudaResourceDesc* pResDesc,
                                    const cudaTextureDesc* pTexDesc, const cudaResourceViewDesc* /*pResViewDesc*/) {
  return api([&] {
    Texture texture = describe(*pResDesc);
    require_on(current_gpu(), texture.gpu, "the texture's memory");
    // With unnormalised coordinates the hardware clamps in every address mode but border.
    require(pTexDesc->normalizedCoords == 0 && pTexDesc->readMode == cudaReadModeElementType &&
                std::ranges::count(pTexDesc->addressMode, cudaAddressModeBorder) == 0,
            cudaErrorNotSupported, "the emulator's textures are unnormalised and clamped");
    texture.interpolates = pTexDesc->filterMode == cudaFilterModeLinear;
    require(!texture.interpolates || (texture.height > 0 && texture.format.f == cudaChannelFormatKindFloat),
            cudaErrorInvalidFilterSetting, "only 2D textures of floats interpolate");
    *pTexObject = Textures::add(std::make_shared<Texture>(texture));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject) {
  return api([&] {
    forbid_during_capture("destroying a texture");
    if (texObject != 0) Textures::remove(texObject);
  });
}
