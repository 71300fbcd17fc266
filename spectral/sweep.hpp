#pragma once

#include <texfft/core/kernel.hpp>
#include <texfft/core/options.hpp>
#include <texfft/spectral/device/sweeps.cuh>

namespace texfft::detail {

/// One of the jobs of spectral/device/sweeps.cuh, ready to run on the device of the options.
class Sweep {
 public:
  enum Job { sum_moments, fit_trend, sum_rows, weigh_samples, add_frames };

  /// `signal` is the type of the signal's elements.
  Sweep(Job job, ElementType signal, const Options& options);

  /// For each index below `count`.
  void run(const SweepArguments& arguments, Index count, Stream stream) const;

 private:
  std::shared_ptr<const Kernel> kernel_;
  void (*on_host_)(const SweepArguments&, Index) = nullptr;
  int threads_ = 1;
};

}  // namespace texfft::detail
