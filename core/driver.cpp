#include <texfft/core/driver.hpp>

#include <cudaTypedefs.h>

#include <array>

#include <texfft/core/cuda.hpp>
#include <texfft/core/device.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// The driver gives each function in the form that it had in this version of CUDA.
constexpr unsigned kDriverVersion = 12000;

template <class Function>
Function entry_point(const char* name) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, kDriverVersion, cudaEnableDefault), concat("finding ", name));
  if (address == nullptr) throw DeviceError(concat("the NVIDIA driver lacks ", name));
  return reinterpret_cast<Function>(address);
}

struct Driver {
  PFN_cuGetErrorString_v6000 error_string = entry_point<decltype(error_string)>("cuGetErrorString");
  PFN_cuDeviceGet_v2000 device = entry_point<decltype(device)>("cuDeviceGet");
  PFN_cuDevicePrimaryCtxGetState_v7000 state = entry_point<decltype(state)>("cuDevicePrimaryCtxGetState");
  PFN_cuDevicePrimaryCtxRetain_v7000 retain = entry_point<decltype(retain)>("cuDevicePrimaryCtxRetain");
  PFN_cuDevicePrimaryCtxRelease_v11000 release = entry_point<decltype(release)>("cuDevicePrimaryCtxRelease");
  PFN_cuCtxPushCurrent_v4000 push = entry_point<decltype(push)>("cuCtxPushCurrent");
  PFN_cuCtxPopCurrent_v4000 pop = entry_point<decltype(pop)>("cuCtxPopCurrent");
  PFN_cuPointerGetAttributes_v7000 attributes = entry_point<decltype(attributes)>("cuPointerGetAttributes");
  PFN_cuCtxGetCurrent_v4000 current = entry_point<decltype(current)>("cuCtxGetCurrent");
  PFN_cuCtxGetId_v12000 id = entry_point<decltype(id)>("cuCtxGetId");
  PFN_cuStreamGetCtx_v9020 stream_context = entry_point<decltype(stream_context)>("cuStreamGetCtx");
  PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_mode =
      entry_point<decltype(exchange_mode)>("cuThreadExchangeStreamCaptureMode");
  PFN_cuLibraryUnload_v12000 unload = entry_point<decltype(unload)>("cuLibraryUnload");
  PFN_cuKernelGetFunction_v12000 function = entry_point<decltype(function)>("cuKernelGetFunction");
  PFN_cuLaunchKernelEx_v11060 launch = entry_point<decltype(launch)>("cuLaunchKernelEx");
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

template <class... Parts>
void check_driver(CUresult status, const Parts&... action) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver().error_string(status, &cause);
  throw_failure(status, concat("CUDA failed while ", action..., ": ", cause != nullptr ? cause : "unknown error"));
}

CUdevice device_of(int gpu) {
  CUdevice device = 0;
  check_driver(driver().device(&device, gpu), "finding GPU ", gpu);
  return device;
}

}  // namespace

bool has_primary_context(int gpu) {
  unsigned flags = 0;
  int active = 0;
  check_driver(driver().state(device_of(gpu), &flags, &active), "asking whether GPU ", gpu, " is in use");
  return active != 0;
}

CUcontext primary_context(int gpu) {
  const CUdevice device = device_of(gpu);
  const bool made_here = !has_primary_context(gpu);
  CUcontext context = nullptr;
  check_driver(driver().retain(&context, device), "starting GPU ", gpu);
  // Whoever makes a context holds it until the process ends, as the runtime does.
  if (!made_here) driver().release(device);
  return context;
}

std::uint64_t context_id(CUcontext context) {
  // Asking for the id of no context fails, and compute-sanitizer would report that to the user.
  CUcontext meant = context;
  if (meant == nullptr) driver().current(&meant);
  unsigned long long id = 0;
  return meant != nullptr && driver().id(context, &id) == CUDA_SUCCESS ? id + 1 : 0;
}

CUcontext context_of(cudaStream_t stream) {
  CUcontext context = nullptr;
  check_driver(driver().stream_context(stream, &context), "asking for a stream's context");
  return context;
}

void push_context(CUcontext context) { check_driver(driver().push(context), "switching to a context"); }

void pop_context() noexcept {
  CUcontext popped = nullptr;
  driver().pop(&popped);
}

Allocation allocation_at(const void* address) noexcept {
  Allocation found;
  std::array names = {CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_BUFFER_ID,
                      CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE};
  std::array<void*, 3> values = {static_cast<void*>(&found.owner), &found.id, &found.open_to_peers};
  driver().attributes(names.size(), names.data(), values.data(), reinterpret_cast<CUdeviceptr>(address));
  return found;
}

int memory_of(const void* address) {
  if (address == nullptr || gpu_count() == 0) return kPageable;
  unsigned type = 0;
  unsigned managed = 0;
  int gpu = 0;
  std::array names = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> values = {&type, &managed, &gpu};
  check_driver(driver().attributes(names.size(), names.data(), values.data(), reinterpret_cast<CUdeviceptr>(address)),
               "asking where an array is");
  if (managed != 0 || type == CU_MEMORYTYPE_HOST) return kPinned;
  return type == CU_MEMORYTYPE_DEVICE ? gpu : kPageable;
}

void unload_library(cudaLibrary_t library) noexcept {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  driver().exchange_mode(&mode);
  driver().unload(library);
  driver().exchange_mode(&mode);
}

cudaFunction_t function_of(cudaKernel_t kernel) {
  CUfunction function = nullptr;
  check_driver(driver().function(&function, kernel), "finding a kernel");
  return function;
}

void launch_function(const cudaLaunchConfig_t& config, cudaFunction_t function, void** arguments) {
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  const auto& [grid, block, shared_bytes, stream, attributes, count] = config;
  const CUlaunchConfig own = {grid.x,
                              grid.y,
                              grid.z,
                              block.x,
                              block.y,
                              block.z,
                              static_cast<unsigned>(shared_bytes),
                              stream,
                              reinterpret_cast<CUlaunchAttribute*>(attributes),
                              count};
  check_driver(driver().launch(&own, function, arguments, nullptr), "launching a kernel");
}

}  // namespace texfft::detail
