#pragma once

#include <cuda.h>

#include <functional>

#include <texfft/core/cuda.hpp>

namespace texfft::test {

/// A context on GPU 0 that a program makes by the driver API. It is current while in scope, and is then destroyed.
class OwnContext {
 public:
  OwnContext();
  ~OwnContext();
  OwnContext(const OwnContext&) = delete;
  OwnContext& operator=(const OwnContext&) = delete;

 private:
  CUcontext context_ = nullptr;
};

/// The same for a green context of 32 multiprocessors, which on an H100 hold clusters of 8 and not of 16.
class GreenContext {
 public:
  GreenContext();
  ~GreenContext();
  GreenContext(const GreenContext&) = delete;
  GreenContext& operator=(const GreenContext&) = delete;

 private:
  CUgreenCtx green_ = nullptr;
};

/// What `enqueue` gives `stream`, as a graph that is ready to launch.
detail::Owner<cudaGraphExec_t, cudaGraphExecDestroy> captured(cudaStream_t stream,
                                                              const std::function<void()>& enqueue);

}  // namespace texfft::test
