// cuFFT's calls that the stand-in exports, so that any program loads, and answers with "not supported".

#include <cufftXt.h>

#include <texfft/dropin/status.hpp>

using namespace texfft::detail::dropin;

namespace {

cufftResult refuse(const char* function, const char* what) {
  return guarded(function, [&] { fail(CUFFT_NOT_SUPPORTED, what, " are not supported"); });
}

cufftResult no_callbacks(const char* function) { return refuse(function, "callbacks"); }
cufftResult no_descriptors(const char* function) { return refuse(function, "plans over several GPUs"); }

}  // namespace

cufftResult cufftXtSetCallback(cufftHandle, void**, cufftXtCallbackType, void**) { return no_callbacks(__func__); }
cufftResult cufftXtClearCallback(cufftHandle, cufftXtCallbackType) { return no_callbacks(__func__); }
cufftResult cufftXtSetCallbackSharedSize(cufftHandle, cufftXtCallbackType, size_t) { return no_callbacks(__func__); }
cufftResult cufftXtSetJITCallback(cufftHandle, const char*, const void*, size_t, cufftXtCallbackType, void**) {
  return no_callbacks(__func__);
}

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

// cuFFT exports these two, and no header declares them.
extern "C" cufftResult cufftDebug() { return refuse(__func__, "undocumented calls"); }
extern "C" cufftResult cufftXtMakePlanGuru64() { return refuse(__func__, "undocumented calls"); }
