#pragma once

#include <memory>
#include <string>

#include <texfft/core/compiler.hpp>
#include <texfft/core/cuda.hpp>

namespace texfft::detail {

/// The code of one kernel, loaded for one context.
struct Module {
  /// CUDA keeps it on the host, so it must be unloaded even after the context has ended.
  std::unique_ptr<CUlib_st, void (*)(cudaLibrary_t)> library;
  std::string symbol;
  Drain drain;  ///< the GPU may still be running the code
};

/// Compiles and loads the module, or shares the one that is loaded already.
///
/// Those asked for last stay loaded with no holder. A program that makes and destroys the same plans would otherwise
/// grow, as CUDA 13.0 keeps about 300 bytes of each that it unloads.
std::shared_ptr<const Module> load_module(const KernelSource& source, int gpu);

/// Unloads the modules that have no holder.
void unload_idle_modules();

}  // namespace texfft::detail
