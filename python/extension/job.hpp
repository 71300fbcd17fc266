#pragma once

#include <functional>
#include <string>
#include <vector>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/problem.hpp>

namespace texfft::python {

/// Where a job runs. With `shared` GPUs, its arrays go through their pipeline and a call waits for its output.
/// Otherwise it runs where its arrays are.
struct Where {
  Device arrays = Device::cpu();
  std::vector<int> shared;
  std::string twiddles;
  int threads = 0;
};

Options options_of(const Where& where);

/// An allowance for kernels and twiddle tables, which jobs share and which grow as the root of the length.
inline constexpr Index kSharedBytes = Index{1} << 20;

struct Call {
  const void* input = nullptr;
  void* output = nullptr;
  Stream stream = nullptr;
  WorkspaceView workspace;
  bool inverse = false;
  /// The second array: a window, a multiplier, or the filter of a convolver that was made without one.
  const void* operand = nullptr;
  const HookArguments* hooks = nullptr;
};

/// A plan or a convolver of any sort, as Python sees it. Any number of threads and streams may run it at once.
struct Job {
  std::function<void(const Call&)> run;
  std::function<std::string()> describe;
  Shape output_shape;
  /// What each call must bring. It comes from the allocator of the caller's arrays, so that a cached job holds none.
  std::size_t workspace_bytes = 0;
  /// The memory that the job keeps.
  std::size_t held_bytes = 0;
  /// Enqueues the transform of the call's operand over the filter that a convolver on one GPU keeps. Empty in other
  /// jobs.
  std::function<void(const Call&)> set_filter;
};

Job transform_job(const Problem& problem, const Where& where);

/// `filter` is in host memory. If it is null each call brings one, and the job cannot be shared among GPUs.
Job convolution_job(const Convolution& convolution, const void* filter, const Where& where);

}  // namespace texfft::python
