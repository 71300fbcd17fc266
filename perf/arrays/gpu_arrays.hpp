#pragma once

#include <array>
#include <vector>

#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/device/noise.cuh>
#include <texfft/perf/record/case.hpp>

namespace texfft::perf {

/// What `cudaMalloc` aligns to, and so what every array that a contender sees is aligned to.
inline std::size_t aligned(std::size_t bytes) { return detail::round_up(bytes, 256); }

/// Makes and compares arrays on one GPU, which must be current.
class GpuArrays {
 public:
  explicit GpuArrays(int gpu);

  /// Only enqueues.
  void fill(void* array, ArraySize size, const Noise& noise, Stream stream) const;

  /// The relative L2 distance of `array` from `gain` times `exact`, which is as precise or more. Waits for the stream.
  double distance(const void* array, ArraySize size, const void* exact, Precision exact_precision, double gain,
                  Stream stream) const;

  /// The array's scalars at `positions`. Waits for the stream.
  std::vector<double> pick(const void* array, Precision precision, const std::vector<Index>& positions,
                           Stream stream) const;

 private:
  [[nodiscard]] detail::Grid striding_grid(Index count) const;

  int gpu_;
  Index most_blocks_;
  std::array<SharedKernel, 2> fill_;      ///< by precision
  std::array<SharedKernel, 2> pick_;      ///< by precision
  std::array<SharedKernel, 3> distance_;  ///< by how many of the two arrays are double
  detail::DeviceBuffer sums_;
};

}  // namespace texfft::perf
