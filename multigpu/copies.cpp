#include <texfft/multigpu/copies.hpp>

#include <algorithm>
#include <cstring>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/workspace.hpp>
#include <texfft/fft/cpu/threads.hpp>

namespace texfft::detail::multi {
namespace {

/// One core cannot keep up with a PCIe link, and this many can.
constexpr int kCopyingThreads = 8;
constexpr Index kBytesPerThread = Index{1} << 20;

std::shared_ptr<void> allocate_in(int memory, Index bytes) {
  if (memory != kPinned) return allocate_on(device_with(memory), bytes);
  void* address = nullptr;
  const cudaError_t status = cudaHostAlloc(&address, bytes, cudaHostAllocPortable);
  if (status == cudaSuccess) return {address, DestroyIn<cudaFreeHost>{&Context::of(current_gpu())}};
  if (status != cudaErrorMemoryAllocation) check(status, "allocating pinned memory");
  cudaGetLastError();
  throw OutOfMemory(concat("the host is out of memory: ", bytes, " pinned bytes needed"));
}

void copy_on_host(const ByteBlock& target, const ByteBlock& source) {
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

}  // namespace

void Store::reserve(Index bytes) {
  if (bytes <= bytes_) return;
  data_.reset();
  bytes_ = 0;
  data_ = allocate_in(memory_, bytes);
  bytes_ = bytes;
}

ByteBlock block_of(const Cut& cut, const Part& part, Range range) {
  const Index unit = cut.inner_bytes();
  return {static_cast<std::byte*>(const_cast<void*>(part.address)) + (range.begin - part.range.begin) * unit,
          part.memory, range.size() * unit, cut.outer, part.range.size() * unit};
}

void copy_block(const ByteBlock& target, const ByteBlock& source, Stream stream) {
  if (source.bytes() == 0) return;
  target.memory < 0 && source.memory < 0 ? copy_on_host(target, source) : enqueue_copy(target, source, stream);
}

void copy_common(const Cut& cut, const Part& target, const Part& source, Stream stream) {
  for (const Overlap& overlap : overlaps(source.range, target.range, cut.extent)) {
    copy_block(block_of(cut, target, overlap.wanted), block_of(cut, source, overlap.held), stream);
  }
}

const char* connect(int from, int to) {
  if (from == to) return "same-gpu";
  int possible = 0;
  check(cudaDeviceCanAccessPeer(&possible, from, to), "asking about peer access");
  if (possible == 0) return "through-host";
  const DeviceGuard guard(from);
  const cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
  if (status != cudaErrorPeerAccessAlreadyEnabled && status != cudaErrorTooManyPeers) {
    check(status, concat("giving GPU ", from, " access to GPU ", to));
  }
  cudaGetLastError();
  return status == cudaErrorTooManyPeers ? "through-host" : "peer";
}

}  // namespace texfft::detail::multi
