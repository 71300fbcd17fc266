#include <texfft/core/kernel.hpp>

#include <array>

#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

using Attributes = std::array<cudaLaunchAttribute, 2>;

/// The configuration points into `attributes`.
cudaLaunchConfig_t configure(const Grid& grid, Stream stream, Attributes& attributes) {
  if (grid.blocks > kMaxBlocks) throw Unsupported(concat(grid.blocks, " blocks are more than one launch can hold"));
  unsigned count = 0;
  if (grid.cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {static_cast<unsigned>(grid.cluster_blocks), 1, 1};
  }
  if (grid.dependent) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  return {.gridDim = dim3(static_cast<unsigned>(grid.blocks)),
          .blockDim = dim3(static_cast<unsigned>(grid.threads)),
          .dynamicSmemBytes = static_cast<std::size_t>(grid.shared_bytes),
          .stream = stream,
          .attrs = attributes.data(),
          .numAttrs = count};
}

}  // namespace

std::shared_ptr<const Kernel> Kernel::load(const KernelSource& source, int gpu) {
  return std::make_shared<Kernel>(load_module(source, gpu), gpu);
}

// A module belongs to no context and may outlive one. Attributes belong to the context, so each kernel sets them.
Kernel::Kernel(std::shared_ptr<const Module> module, int gpu) : gpu_(gpu), module_(std::move(module)) {
  const DeviceGuard guard(gpu);
  const RelaxedCapture relaxed;
  check(cudaLibraryGetKernel(&handle_, module_->library.get(), module_->symbol.c_str()), "finding a kernel");

  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, handle_), "reading a kernel's attributes");
  resources_ = {.registers = attributes.numRegs, .local_bytes = static_cast<int>(attributes.localSizeBytes)};

  const Limits& limits = limits_of(gpu);
  const int dynamic_bytes =
      static_cast<int>(limits.shared_bytes_per_block) - static_cast<int>(attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(handle_, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes),
        "allowing a kernel all shared memory");
  if (limits.cluster_blocks > 1) {
    check(cudaFuncSetAttribute(handle_, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "allowing large clusters");
  }
  function_ = function_of(handle_);
}

void Kernel::launch_with(const Grid& grid, Stream stream, const void** arguments) const {
  Attributes attributes = {};
  launch_function(configure(grid, stream, attributes), function_, const_cast<void**>(arguments));
}

bool Kernel::can_launch(const Grid& grid) const {
  if (grid.cluster_blocks == 1) return true;
  const DeviceGuard guard(gpu_);
  Attributes attributes = {};
  const cudaLaunchConfig_t config = configure(grid, nullptr, attributes);
  int clusters = 0;
  if (cudaOccupancyMaxActiveClusters(&clusters, handle_, &config) == cudaSuccess) return clusters > 0;
  cudaGetLastError();  // a size that the GPU does not know is an answer, not a failure
  return false;
}

void* Kernel::variable(const char* name) const {
  const DeviceGuard guard(gpu_);
  const RelaxedCapture relaxed;
  void* address = nullptr;
  std::size_t bytes = 0;
  check(cudaLibraryGetGlobal(&address, &bytes, module_->library.get(), name), concat("finding the variable ", name));
  return address;
}

}  // namespace texfft::detail
