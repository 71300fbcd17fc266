#pragma once

#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/sweeps.cuh>

namespace texfft::detail {

template <class Loop>
TEXFFT_KERNEL(kSweepThreads, 1)
sweep(const SweepArguments arguments, const Index count) {
  const Index index = Index{block_index()} * kSweepThreads + thread_index();
  if (index < count) Loop::run(arguments, index);
}

}  // namespace texfft::detail
