#include <texfft/tests/emulator/memory.hpp>

#include <algorithm>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/tests/emulator/state.hpp>
#include <texfft/tests/emulator/streams.hpp>
#include <texfft/tests/emulator/textures.hpp>

namespace texfft::emulator {
namespace {

auto& regions() { return immortal<std::map<const void*, Region>>(); }

/// Like CUDA, first waits for the work that may use the memory.
void release(void* address, bool on_host, bool allocated) {
  if (address == nullptr) return;
  const Region* region = region_at(address);
  if (region == nullptr) ++state().counts.stale_releases;
  require(region != nullptr && region->begin == address && (region->gpu == kHost && !region->managed) == on_host &&
              (region->storage != nullptr) == allocated,
          cudaErrorInvalidValue, address, " is not the start of memory that this call can release");
  forbid_during_capture("freeing memory");
  ++state().counts.synchronisations;
  for (int gpu = 0; gpu < std::ssize(state().gpus); ++gpu) {
    if (region->gpu == kHost || gpu == region->gpu) drain(gpu);
  }
  remove_region(address);
}

}  // namespace

const Region* region_at(const void* address) {
  const auto after = regions().upper_bound(address);
  if (after == regions().begin()) return nullptr;
  const Region& region = std::prev(after)->second;
  return address < region.begin + region.bytes ? &region : nullptr;
}

const Region* region_of(const void* address, std::size_t bytes) {
  const Region* region = region_at(address);
  if (region == nullptr) return nullptr;
  const std::size_t offset = static_cast<const char*>(address) - region->begin;
  require(bytes <= region->bytes - offset, cudaErrorInvalidValue, bytes, " bytes at offset ", offset,
          " overrun an allocation of ", region->bytes);
  return region;
}

void add_region(Region region) {
  const void* begin = region.begin;
  if (regions().emplace(begin, std::move(region)).second) ++state().live_objects;
}

void remove_region(const void* begin) {
  const auto removed = regions().extract(begin);
  if (!removed.empty() && removed.mapped().id == 0) --state().live_objects;
}

void remove_regions_of(std::uint64_t context_id) {
  for (auto next = regions().begin(); next != regions().end();) {
    const Region& region = next++->second;
    if (region.context_id == context_id) remove_region(region.begin);
  }
}

std::uint64_t watch(const Region& region) {
  if (region.id == 0 && region.bytes == 1) {
    region.id = ++state().next_handle;
    --state().live_objects;
  }
  return region.id;
}

void* allocate(int gpu, std::size_t bytes) {
  forbid_during_capture("allocating memory");
  if (bytes == 0) return nullptr;
  Counts& counts = state().counts;
  require(++counts.allocations != state().failing_allocation, cudaErrorMemoryAllocation, "out of memory");
  if (gpu != kHost) {
    require(bytes <= gpu_at(gpu).model.memory_bytes - used_bytes(gpu), cudaErrorMemoryAllocation, "out of memory");
    counts.peak_bytes = std::max(counts.peak_bytes, used_bytes(gpu) + bytes);
  }
  auto storage = std::make_unique<GuardedMemory>(bytes, kTextureAlignment);
  char* address = storage->data();
  add_region({.begin = address, .bytes = bytes, .gpu = gpu, .storage = std::move(storage)});
  return address;
}

std::size_t used_bytes(int gpu) {
  std::size_t bytes = 0;
  for (const auto& [begin, region] : regions())
    bytes += region.gpu == gpu && region.storage && region.id == 0 ? region.bytes : 0;
  return bytes;
}

void check_red_zones(int gpu) {
  for (const auto& [begin, region] : regions()) {
    if (region.gpu != gpu || !region.storage || region.storage->intact()) continue;
    region.storage->poison();  // so that the next kernel is not blamed
    require(false, cudaErrorIllegalAddress, "a store fell just outside an allocation of ", region.bytes, " bytes");
  }
}

}  // namespace texfft::emulator

using namespace texfft::emulator;

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return api([&] { *devPtr = allocate(current_gpu(), size); });
}

/// The memory is there at once, and `cudaFree` releases it.
cudaError_t cudaMallocAsync(void** devPtr, size_t size, cudaStream_t hStream) {
  return api([&] {
    const cudaStreamCaptureMode mode = std::exchange(capture_mode(), cudaStreamCaptureModeRelaxed);
    *devPtr = allocate(queue_of(hStream).gpu, size);
    capture_mode() = mode;
    if (size == 0) return;
    regions().at(*devPtr).pooled = true;
    regions().at(*devPtr).capture = queue_of(hStream).capture;
  });
}

/// The memory stays until its context ends, as a graph that frees it may be launched again.
cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t /*hStream*/) {
  return api([&] { require(region_at(devPtr) != nullptr, cudaErrorInvalidValue, devPtr, " was not allocated"); });
}

cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned /*flags*/) {
  return api([&] {
    *devPtr = allocate(kHost, size);
    if (size > 0) regions().at(*devPtr).managed = true;
  });
}

cudaError_t cudaMallocPitch(void** devPtr, size_t* pitch, size_t width, size_t height) {
  *pitch = texfft::detail::round_up(width, kTextureAlignment);
  return cudaMalloc(devPtr, *pitch * height);
}

cudaError_t cudaFree(void* devPtr) {
  return api([&] { release(devPtr, /*on_host=*/false, /*allocated=*/true); });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  return api([&] { *ptr = allocate(kHost, size); });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned /*flags*/) { return cudaMallocHost(pHost, size); }

cudaError_t cudaFreeHost(void* ptr) {
  return api([&] { release(ptr, /*on_host=*/true, /*allocated=*/true); });
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned /*flags*/) {
  return api([&] {
    require(ptr != nullptr && size > 0, cudaErrorInvalidValue, "there is nothing to register");
    const char* begin = static_cast<const char*>(ptr);
    require(region_at(begin) == nullptr && regions().lower_bound(begin) == regions().lower_bound(begin + size),
            cudaErrorHostMemoryAlreadyRegistered, "part of the memory is registered already");
    add_region({.begin = begin, .bytes = size});
  });
}

cudaError_t cudaHostUnregister(void* ptr) {
  return api([&] { release(ptr, /*on_host=*/true, /*allocated=*/false); });
}
