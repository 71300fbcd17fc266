#include <texfft/tests/support/contexts.hpp>

#include <cudaTypedefs.h>
#include <gtest/gtest.h>

#include <texfft/core/driver.hpp>

namespace texfft::test {
namespace {

using detail::check;

template <class Function, class... Arguments>
void call(const char* name, unsigned version, Arguments... arguments) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault), name);
  EXPECT_EQ(reinterpret_cast<Function>(address)(arguments...), CUDA_SUCCESS) << name;
}

}  // namespace

OwnContext::OwnContext() { call<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate", 3020, &context_, 0U, 0); }

OwnContext::~OwnContext() { call<PFN_cuCtxDestroy_v4000>("cuCtxDestroy", 4000, context_); }

GreenContext::GreenContext() {
  constexpr unsigned kVersion = 12040;
  CUdevResource all{};
  CUdevResource part{};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUcontext context = nullptr;
  detail::primary_context(0);
  call<PFN_cuDeviceGetDevResource_v12040>("cuDeviceGetDevResource", kVersion, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  call<PFN_cuDevSmResourceSplitByCount_v12040>("cuDevSmResourceSplitByCount", kVersion, &part, &parts, &all, nullptr,
                                               0U, 32U);
  call<PFN_cuDevResourceGenerateDesc_v12040>("cuDevResourceGenerateDesc", kVersion, &description, &part, 1U);
  call<PFN_cuGreenCtxCreate_v12040>("cuGreenCtxCreate", kVersion, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  call<PFN_cuCtxFromGreenCtx_v12040>("cuCtxFromGreenCtx", kVersion, &context, green_);
  detail::push_context(context);
}

GreenContext::~GreenContext() {
  cudaDeviceSynchronize();
  detail::pop_context();
  call<PFN_cuGreenCtxDestroy_v12040>("cuGreenCtxDestroy", 12040, green_);
}

detail::Owner<cudaGraphExec_t, cudaGraphExecDestroy> captured(cudaStream_t stream,
                                                              const std::function<void()>& enqueue) {
  const detail::Context* context = &detail::Context::of(detail::current_gpu());
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "starting a capture");
  EXPECT_NO_THROW(enqueue());
  check(cudaStreamEndCapture(stream, &graph), "ending a capture");
  const detail::Owner<cudaGraph_t, cudaGraphDestroy> owner(graph, {context});
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0), "instantiating a graph");
  return {replay, {context}};
}

}  // namespace texfft::test
