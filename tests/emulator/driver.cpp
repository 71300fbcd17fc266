// The functions of CUDA's driver that the library asks the runtime for. Only retaining a context makes one.

#include <cuda.h>

#include <string_view>

#include <texfft/tests/emulator/memory.hpp>
#include <texfft/tests/emulator/state.hpp>
#include <texfft/tests/emulator/streams.hpp>

using namespace texfft::emulator;

namespace {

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
    *active = gpu_at(device).primary->id != 0 ? 1 : 0;
  });
}

Context& context_at(CUcontext handle) { return *reinterpret_cast<Context*>(handle); }

CUresult retain_context(CUcontext* context, CUdevice device) {
  return driver_api([&] { *context = reinterpret_cast<CUcontext>(&start_primary(device)); });
}

/// The runtime holds every primary context to the end.
CUresult release_context(CUdevice /*device*/) { return CUDA_SUCCESS; }

CUresult push(CUcontext context) {
  return driver_api([&] { push_context(context_at(context)); });
}

CUresult pop(CUcontext* context) {
  return driver_api([&] {
    *context = reinterpret_cast<CUcontext>(current_context());
    pop_context();
  });
}

CUresult create(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  return driver_api([&] {
    push_context(create_context({.gpu = device}));
    *context = reinterpret_cast<CUcontext>(current_context());
  });
}

CUresult destroy(CUcontext context) {
  return driver_api([&] {
    if (current_context() == &context_at(context)) pop_context();
    end_context(context_at(context));
  });
}

/// Whatever its resources, a green context holds clusters of 8. Its handle is that of its context.
CUresult create_green(CUcontext* green, CUdevResourceDesc /*resources*/, CUdevice device, unsigned /*flags*/) {
  return driver_api([&] {
    Context& made = create_context({.gpu = device, .whole = &start_primary(device), .largest_cluster = 8});
    *green = reinterpret_cast<CUcontext>(&made);
  });
}

CUresult context_of_green(CUcontext* context, CUcontext green) {
  *context = green;
  return CUDA_SUCCESS;
}

CUresult describe_resources() { return CUDA_SUCCESS; }

CUresult get_current(CUcontext* context) {
  return driver_api([&] { *context = reinterpret_cast<CUcontext>(current_context()); });
}

CUresult get_context_id(CUcontext handle, unsigned long long* id) {
  return driver_api([&] {
    const Context* context = handle != nullptr ? &context_at(handle) : current_context();
    require(context != nullptr && context->id != 0, cudaErrorDeviceUninitialized, "there is no such context");
    *id = context->id;
  });
}

CUresult get_stream_context(CUstream stream, CUcontext* context) {
  return driver_api([&] { *context = reinterpret_cast<CUcontext>(queue_of(stream).context); });
}

CUresult exchange_mode(CUstreamCaptureMode* mode) {
  return driver_api([&] { std::swap(*reinterpret_cast<cudaStreamCaptureMode*>(mode), capture_mode()); });
}

CUresult unload_library(CUlibrary library) { return as_the_drivers(cudaLibraryUnload(library)); }

/// The driver calls managed memory a GPU's, and gives pageable memory no type.
int attribute_of(const Region* region, CUpointer_attribute attribute) {
  if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED) return region != nullptr && region->managed ? 1 : 0;
  if (attribute == CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE) {
    return region != nullptr && region->gpu != kHost && region->storage && !region->pooled ? 1 : 0;
  }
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
    if (region != nullptr && !region->capture.expired() && region->capture.lock()->is_open) region = nullptr;
    for (unsigned i = 0; i < count; ++i) {
      if (attributes[i] == CU_POINTER_ATTRIBUTE_CONTEXT) {
        *static_cast<Context**>(values[i]) = region != nullptr ? region->context : nullptr;
      } else if (attributes[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID) {
        *static_cast<unsigned long long*>(values[i]) = region != nullptr ? watch(*region) : 0;
      } else {
        *static_cast<int*>(values[i]) = attribute_of(region, attributes[i]);
      }
    }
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
      {"cuCtxCreate", reinterpret_cast<void*>(create)},
      {"cuCtxDestroy", reinterpret_cast<void*>(destroy)},
      {"cuCtxFromGreenCtx", reinterpret_cast<void*>(context_of_green)},
      {"cuDeviceGetDevResource", reinterpret_cast<void*>(describe_resources)},
      {"cuDevResourceGenerateDesc", reinterpret_cast<void*>(describe_resources)},
      {"cuDevSmResourceSplitByCount", reinterpret_cast<void*>(describe_resources)},
      {"cuGreenCtxCreate", reinterpret_cast<void*>(create_green)},
      {"cuGreenCtxDestroy", reinterpret_cast<void*>(destroy)},
      {"cuCtxGetCurrent", reinterpret_cast<void*>(get_current)},
      {"cuCtxGetId", reinterpret_cast<void*>(get_context_id)},
      {"cuCtxPopCurrent", reinterpret_cast<void*>(pop)},
      {"cuCtxPushCurrent", reinterpret_cast<void*>(push)},
      {"cuDeviceGet", reinterpret_cast<void*>(get_device)},
      {"cuDevicePrimaryCtxGetState", reinterpret_cast<void*>(get_context_state)},
      {"cuDevicePrimaryCtxRelease", reinterpret_cast<void*>(release_context)},
      {"cuDevicePrimaryCtxRetain", reinterpret_cast<void*>(retain_context)},
      {"cuGetErrorString", reinterpret_cast<void*>(get_error_string)},
      {"cuKernelGetFunction", reinterpret_cast<void*>(get_function)},
      {"cuLaunchKernelEx", reinterpret_cast<void*>(launch_kernel)},
      {"cuLibraryUnload", reinterpret_cast<void*>(unload_library)},
      {"cuPointerGetAttributes", reinterpret_cast<void*>(get_pointer_attributes)},
      {"cuStreamGetCtx", reinterpret_cast<void*>(get_stream_context)},
      {"cuThreadExchangeStreamCaptureMode", reinterpret_cast<void*>(exchange_mode)}};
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
