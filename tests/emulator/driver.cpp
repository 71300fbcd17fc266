// The functions of CUDA's driver that the library asks the runtime for. Only retaining a context makes one.

#include <cuda.h>

#include <array>
#include <string_view>

#include <texfft/tests/emulator/memory.hpp>
#include <texfft/tests/emulator/state.hpp>

using namespace texfft::emulator;

namespace {

/// The GPU that was current before each push of this thread that has not been popped. It has no destructor, as a
/// program's own statics may push while it exits.
struct Pushes {
  std::array<int, 64> before{};
  std::size_t depth = 0;
};
thread_local Pushes pushes;

/// The runtime and the driver number their errors alike. The driver's are not the runtime's last error.
CUresult as_the_drivers(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return static_cast<CUresult>(status);
}

template <class Body>
CUresult driver_api(Body body) {
  return as_the_drivers(api_without_context(body));
}

CUresult get_error_string(CUresult error, const char** text) {
  *text = cudaGetErrorString(static_cast<cudaError_t>(error));
  return CUDA_SUCCESS;
}

CUresult get_device(CUdevice* device, int ordinal) {
  return driver_api([&] {
    gpu_at(ordinal);
    *device = ordinal;
  });
}

CUresult get_context_state(CUdevice device, unsigned* flags, int* active) {
  return driver_api([&] {
    *flags = 0;
    *active = gpu_at(device).context_holders > 0 ? 1 : 0;
  });
}

/// A context's handle is the address of its GPU.
CUresult retain_context(CUcontext* context, CUdevice device) {
  return driver_api([&] {
    if (gpu_at(device).context_holders > 0) ++gpu_at(device).context_holders;
    make_context(device);
    *context = reinterpret_cast<CUcontext>(&gpu_at(device));
  });
}

CUresult release_context(CUdevice device) {
  return driver_api([&] {
    require(gpu_at(device).context_holders > 0, cudaErrorDeviceUninitialized, "the context was not retained");
    --gpu_at(device).context_holders;
  });
}

CUresult push_context(CUcontext context) {
  return driver_api([&] {
    const auto gpu = static_cast<int>(reinterpret_cast<Gpu*>(context) - state().gpus.data());
    require(gpu_at(gpu).context_holders > 0, cudaErrorContextIsDestroyed, "the context has been released");
    pushes.before.at(pushes.depth++) = current_gpu();
    switch_to(gpu);
  });
}

CUresult pop_context(CUcontext* context) {
  return driver_api([&] {
    require(pushes.depth > 0, cudaErrorDeviceUninitialized, "no context was pushed");
    *context = reinterpret_cast<CUcontext>(&gpu_at(current_gpu()));
    current_gpu() = pushes.before.at(--pushes.depth);
  });
}

/// The driver calls managed memory a GPU's, and gives pageable memory no type.
int attribute_of(const Region* region, CUpointer_attribute attribute) {
  if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED) return region != nullptr && region->managed ? 1 : 0;
  if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
    return region != nullptr ? std::max(region->gpu, 0) : CU_DEVICE_INVALID;
  }
  require(attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, cudaErrorNotSupported, "the emulator lacks pointer attribute ",
          attribute);
  if (region == nullptr) return 0;
  return region->gpu == kHost && !region->managed ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

CUresult get_pointer_attributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  return driver_api([&] {
    const Region* region = region_at(std::bit_cast<const void*>(address));
    for (unsigned i = 0; i < count; ++i) *static_cast<int*>(values[i]) = attribute_of(region, attributes[i]);
  });
}

CUresult get_current_context(CUcontext* context) {
  return driver_api([&] {
    Gpu& gpu = gpu_at(current_gpu());
    *context = gpu.context_holders > 0 ? reinterpret_cast<CUcontext>(&gpu) : nullptr;
  });
}

CUresult get_function(CUfunction* function, CUkernel kernel) {
  *function = reinterpret_cast<CUfunction>(kernel);
  return CUDA_SUCCESS;
}

CUresult launch_kernel(const CUlaunchConfig* given, CUfunction function, void** arguments, void** /*extra*/) {
  const cudaLaunchConfig_t config = {{given->gridDimX, given->gridDimY, given->gridDimZ},
                                     {given->blockDimX, given->blockDimY, given->blockDimZ},
                                     given->sharedMemBytes,
                                     given->hStream,
                                     reinterpret_cast<cudaLaunchAttribute*>(given->attrs),
                                     given->numAttrs};
  return as_the_drivers(cudaLaunchKernelExC(&config, function, arguments));
}

void* function_named(std::string_view name) {
  const std::map<std::string_view, void*> functions = {
      {"cuCtxGetCurrent", reinterpret_cast<void*>(get_current_context)},
      {"cuCtxPopCurrent", reinterpret_cast<void*>(pop_context)},
      {"cuCtxPushCurrent", reinterpret_cast<void*>(push_context)},
      {"cuDeviceGet", reinterpret_cast<void*>(get_device)},
      {"cuDevicePrimaryCtxGetState", reinterpret_cast<void*>(get_context_state)},
      {"cuDevicePrimaryCtxRelease", reinterpret_cast<void*>(release_context)},
      {"cuDevicePrimaryCtxRetain", reinterpret_cast<void*>(retain_context)},
      {"cuGetErrorString", reinterpret_cast<void*>(get_error_string)},
      {"cuKernelGetFunction", reinterpret_cast<void*>(get_function)},
      {"cuLaunchKernelEx", reinterpret_cast<void*>(launch_kernel)},
      {"cuPointerGetAttributes", reinterpret_cast<void*>(get_pointer_attributes)}};
  require(functions.contains(name), cudaErrorNotSupported, "the emulator lacks ", name);
  return functions.at(name);
}

}  // namespace

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** funcPtr, unsigned /*cudaVersion*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* driverStatus) {
  return api_without_context([&] {
    *funcPtr = function_named(symbol);
    if (driverStatus != nullptr) *driverStatus = cudaDriverEntryPointSuccess;
  });
}
