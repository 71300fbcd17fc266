#include <texfft/core/workspace.hpp>

#include <unistd.h>

#include <cstdint>
#include <new>

#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

constexpr std::size_t kWorkspaceAlignment = 16;

}  // namespace

std::shared_ptr<void> allocate_on(Device device, std::size_t bytes) {
  if (bytes == 0) return {};
  if (device.is_gpu()) return allocate(device.ordinal(), bytes);
  try {
    return std::make_unique_for_overwrite<std::byte[]>(bytes);
  } catch (const std::bad_alloc&) {
    const long free = sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
    throw OutOfMemory(concat("the host is out of memory: ", bytes, " bytes needed, ", free, " free"));
  }
}

Workspace::Workspace(Device device, std::size_t bytes, WorkspaceOwner owner) : device_(device), bytes_(bytes) {
  if (bytes == 0 || owner == WorkspaceOwner::caller) return;
  turns_.emplace(device);
  own_ = allocate_on(device, bytes);
}

void* Workspace::checked(WorkspaceView lent, Stream stream) const {
  if (lent.bytes < bytes_) {
    throw InvalidArgument(concat("the workspace holds ", lent.bytes, " bytes, but ", bytes_, " are needed"));
  }
  check_address(lent.address, kWorkspaceAlignment, device_, "workspace", stream);
  return lent.address;
}

void check_address(const void* address, std::size_t alignment, Device device, std::string_view role, Stream stream) {
  if (address == nullptr) throw InvalidArgument(concat("the ", role, " is a null pointer"));
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0) {
    throw InvalidArgument(concat("the ", role, " at ", address, " is not aligned to ", alignment, " bytes"));
  }
  if (!device.is_gpu()) return;
  const int memory = memory_of(address);
  if (memory == kPageable) {
    if (capturing(stream)) return;
    throw InvalidArgument(concat("the ", role, " is ordinary host memory, but the plan runs on ", device.name(),
                                 ": copy it there, or plan for Device::cpu()"));
  }
  if (memory != kPinned && memory != device.ordinal()) {
    throw InvalidArgument(concat("the ", role, " is on GPU ", memory, ", but the plan runs on ", device.name()));
  }
}

}  // namespace texfft::detail
