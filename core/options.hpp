#pragma once

#include <string>

#include <texfft/core/device.hpp>

namespace texfft {

/// How many twiddles a GPU thread asks its source for.
enum class Fetch {
  automatic,  ///< whichever measured faster at this size and precision
  each,       ///< every twiddle
  per_stage,  ///< one a stage, turned by constants into the others
};

enum class WorkspaceOwner {
  plan,    ///< allocated with the plan; calls that use it take turns
  caller,  ///< passed to every call
};

/// How a transform or a convolution is computed.
struct Options {
  Device device = Device::automatic();
  /// A built-in twiddle source by name, or the path of a `.cuh` file that defines one.
  std::string twiddles = "texture1d";
  Fetch fetch = Fetch::automatic;
  WorkspaceOwner workspace = WorkspaceOwner::plan;
  /// Threads of the CPU engine; 0 means one a core.
  int threads = 0;
  /// The path of a file that `texfft tune` saved. Its launch shapes come before the built-in ones.
  std::string tuning;
  /// For a program that meets many lengths, and would wait longer for each one's kernels than they save. In a problem
  /// that fits the GPU's L2, lengths with a prime factor above 31 then share a few kernels, which are slower.
  bool share_kernels = false;
};

}  // namespace texfft
