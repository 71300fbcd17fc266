#include <texfft/multigpu/copies.hpp>

#include <algorithm>
#include <cstring>
#include <new>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/threads.hpp>

namespace texfft::detail::multi {
namespace {

/// One core cannot keep up with a PCIe link, and this many can.
constexpr int kCopyingThreads = 8;
constexpr Index kBytesPerThread = Index{1} << 20;

std::shared_ptr<void> allocate_in(int memory, Index bytes) {
  if (memory >= 0) return allocate(memory, bytes);
  void* address = nullptr;
  if (memory == kPageable) {
    address = new (std::nothrow) std::byte[bytes];
    if (address != nullptr) return std::unique_ptr<std::byte[]>(static_cast<std::byte*>(address));
  } else {
    const cudaError_t status = cudaHostAlloc(&address, bytes, cudaHostAllocPortable);
    if (status == cudaSuccess) return {address, DestroyIn<cudaFreeHost>{&Context::of(current_gpu())}};
    if (status != cudaErrorMemoryAllocation) check(status, "allocating pinned memory");
    cudaGetLastError();
  }
  throw OutOfMemory(concat("the host is out of memory: ", bytes, memory == kPinned ? " pinned" : "", " bytes needed"));
}

void copy_on_host(const Block& target, const Block& source) {
  const auto wanted = static_cast<int>(std::clamp<Index>(source.bytes() / kBytesPerThread, 1, kCopyingThreads));
  const int threads = cpu::reserve_threads(wanted, source.bytes());
  cpu::parallel_for(threads, source.bytes(), [&](int /*thread*/, Index begin, Index end) {
    while (begin < end) {
      const Index row = begin / source.width;
      const Index column = begin % source.width;
      const Index bytes = std::min(source.width - column, end - begin);
      std::memcpy(target.address + row * target.pitch + column, source.address + row * source.pitch + column, bytes);
      begin += bytes;
    }
  });
}

void enqueue_run(const Block& target, const Block& source, Index row, Index bytes, Stream stream) {
  enqueue_copy(target.address + row * target.pitch, target.memory, source.address + row * source.pitch, source.memory,
               bytes, stream);
}

cudaPitchedPtr pitched(const Block& block) {
  const auto size = [](Index value) { return static_cast<std::size_t>(value); };
  return {block.address, size(block.pitch), size(block.width), size(block.height)};
}

}  // namespace

void Store::reserve(Index bytes) {
  if (bytes <= bytes_) return;
  data_.reset();
  bytes_ = 0;
  data_ = allocate_in(memory_, bytes);
  bytes_ = bytes;
}

Block block_of(const Cut& cut, const Part& part, Range range) {
  const Index unit = cut.inner_bytes();
  return {part.address + (range.begin - part.range.begin) * unit, part.memory, range.size() * unit, cut.outer,
          part.range.size() * unit};
}

void copy_between_gpus(const Block& target, const Block& source, Stream stream) {
  const cudaPitchedPtr from = pitched(source);
  const cudaMemcpy3DPeerParms copy = {.srcPtr = from,
                                      .srcDevice = source.memory,
                                      .dstPtr = pitched(target),
                                      .dstDevice = target.memory,
                                      .extent = {from.xsize, from.ysize, 1}};
  check(cudaMemcpy3DPeerAsync(&copy, stream), "copying a block between GPUs");
}

void copy_block(const Block& target, const Block& source, Stream stream) {
  if (source.bytes() == 0) return;
  if (target.memory < 0 && source.memory < 0) return copy_on_host(target, source);
  if (target.contiguous() && source.contiguous()) return enqueue_run(target, source, 0, source.bytes(), stream);
  if (std::max(target.pitch, source.pitch) > kLargestPitch) {
    for (Index row = 0; row < source.height; ++row) enqueue_run(target, source, row, source.width, stream);
    return;
  }
  if (needs_peer_copy(target.memory, source.memory)) return copy_between_gpus(target, source, stream);
  check(cudaMemcpy2DAsync(target.address, target.pitch, source.address, source.pitch, source.width, source.height,
                          cudaMemcpyDefault, stream),
        "copying a block");
}

void copy_common(const Cut& cut, const Part& target, const Part& source, Stream stream) {
  for (const Overlap& overlap : overlaps(source.range, target.range, cut.extent)) {
    copy_block(block_of(cut, target, overlap.wanted), block_of(cut, source, overlap.held), stream);
  }
}

Route connect(int from, int to) {
  if (from == to) return Route::same_gpu;
  int possible = 0;
  check(cudaDeviceCanAccessPeer(&possible, from, to), "asking about peer access");
  if (possible == 0) return Route::through_host;
  const DeviceGuard guard(from);
  const cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
  if (status != cudaErrorPeerAccessAlreadyEnabled && status != cudaErrorTooManyPeers) {
    check(status, concat("giving GPU ", from, " access to GPU ", to));
  }
  cudaGetLastError();
  return status == cudaErrorTooManyPeers ? Route::through_host : Route::peer;
}

const char* name_of(Route route) {
  if (route == Route::same_gpu) return "same-gpu";
  return route == Route::peer ? "peer" : "through-host";
}

}  // namespace texfft::detail::multi
