// cuFFT's calls that the stand-in exports, so that any program loads, and answers with "not supported".

// Without this, cuFFT 11's header defines cufftXtSetJITCallback itself.
#define CUFFT_NO_INLINE
#include <cufftXt.h>

#include <texfft/dropin/status.hpp>

using namespace texfft::detail::dropin;

namespace {

cufftResult refuse(const char* function, const char* what) {
  return guarded(function, [&] { fail(CUFFT_NOT_SUPPORTED, what, " are not supported"); });
}

cufftResult no_callbacks(const char* function) { return refuse(function, "callbacks"); }
cufftResult no_descriptors(const char* function) { return refuse(function, "plans over several GPUs"); }
cufftResult no_device_code(const char* function) { return refuse(function, "device functions"); }

}  // namespace

cufftResult cufftXtSetCallback(cufftHandle, void**, cufftXtCallbackType, void**) { return no_callbacks(__func__); }
cufftResult cufftXtClearCallback(cufftHandle, cufftXtCallbackType) { return no_callbacks(__func__); }
cufftResult cufftXtSetCallbackSharedSize(cufftHandle, cufftXtCallbackType, size_t) { return no_callbacks(__func__); }
extern "C" cufftResult cufftXtSetJITCallback(cufftHandle, const char*, const void*, size_t, cufftXtCallbackType,
                                             void**) {
  return no_callbacks(__func__);
}
#if CUFFT_VER_MAJOR == 11
cufftResult __cufftXtSetJITCallback_12_7(cufftHandle, const char*, const void*, size_t, cufftXtCallbackType, void**) {
  return no_callbacks("cufftXtSetJITCallback");
}
#endif

cufftResult cufftXtSetGPUs(cufftHandle, int, int*) { return no_descriptors(__func__); }
cufftResult cufftXtMalloc(cufftHandle, cudaLibXtDesc**, cufftXtSubFormat) { return no_descriptors(__func__); }
cufftResult cufftXtMemcpy(cufftHandle, void*, void*, cufftXtCopyType) { return no_descriptors(__func__); }
cufftResult cufftXtFree(cudaLibXtDesc*) { return no_descriptors(__func__); }
cufftResult cufftXtSetWorkArea(cufftHandle, void**) { return no_descriptors(__func__); }
cufftResult cufftXtQueryPlan(cufftHandle, void*, cufftXtQueryType) { return no_descriptors(__func__); }
cufftResult cufftXtExecDescriptor(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*, int) { return no_descriptors(__func__); }
cufftResult cufftXtExecDescriptorC2C(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*, int) {
  return no_descriptors(__func__);
}
cufftResult cufftXtExecDescriptorR2C(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*) { return no_descriptors(__func__); }
cufftResult cufftXtExecDescriptorC2R(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*) { return no_descriptors(__func__); }
cufftResult cufftXtExecDescriptorZ2Z(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*, int) {
  return no_descriptors(__func__);
}
cufftResult cufftXtExecDescriptorD2Z(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*) { return no_descriptors(__func__); }
cufftResult cufftXtExecDescriptorZ2D(cufftHandle, cudaLibXtDesc*, cudaLibXtDesc*) { return no_descriptors(__func__); }

// No header that is included here declares these, so their arguments are left out.
extern "C" {
cufftResult cufftDebug() { return refuse(__func__, "undocumented calls"); }

cufftResult cufftDescriptionCreate() { return no_device_code(__func__); }
cufftResult cufftDescriptionDestroy() { return no_device_code(__func__); }
cufftResult cufftDescriptionGetTraitInt64() { return no_device_code(__func__); }
cufftResult cufftDescriptionSetTraitInt64() { return no_device_code(__func__); }
cufftResult cufftDeviceCreate() { return no_device_code(__func__); }
cufftResult cufftDeviceDestroy() { return no_device_code(__func__); }
cufftResult cufftDeviceGetDatabaseStr() { return no_device_code(__func__); }
cufftResult cufftDeviceGetDatabaseStrSize() { return no_device_code(__func__); }
cufftResult cufftDeviceGetDeviceFunctionTraitInt64() { return no_device_code(__func__); }
cufftResult cufftDeviceGetDeviceFunctions() { return no_device_code(__func__); }
cufftResult cufftDeviceGetLTOIRSizes() { return no_device_code(__func__); }
cufftResult cufftDeviceGetLTOIRs() { return no_device_code(__func__); }
cufftResult cufftDeviceGetNumDeviceFunctions() { return no_device_code(__func__); }
cufftResult cufftDeviceGetNumLTOIRs() { return no_device_code(__func__); }
cufftResult cufftDeviceGetSemanticVersion() { return no_device_code(__func__); }
cufftResult cufftDeviceGetVersion() { return no_device_code(__func__); }
cufftResult cufftDeviceIsSupported() { return no_device_code(__func__); }
}
