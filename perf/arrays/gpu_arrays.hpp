#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <numeric>
#include <vector>

#include <texfft/core/limits.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/device/noise.cuh>
#include <texfft/perf/record/case.hpp>

namespace texfft::perf {

/// What `cudaMalloc` aligns to, and so what every array that a contender sees is aligned to.
inline std::size_t aligned(std::size_t bytes) { return detail::round_up(bytes, 256); }

/// Enough to fill a multiprocessor several times over.
inline constexpr Index kBlocksPerMultiprocessor = 32;

inline std::size_t index_of(Precision precision) { return precision == Precision::f32 ? 0 : 1; }

template <class T>
std::vector<T> download(const void* source, std::size_t count, Stream stream) {
  std::vector<T> values(count);
  detail::check(cudaMemcpyAsync(values.data(), source, count * sizeof(T), cudaMemcpyDeviceToHost, stream),
                "reading a result");
  detail::check(cudaStreamSynchronize(stream), "waiting for a result");
  return values;
}

/// Makes and compares arrays on one GPU, which must be current.
class GpuArrays {
 public:
  explicit GpuArrays(int gpu)
      : gpu_(gpu),
        most_blocks_(kBlocksPerMultiprocessor * detail::limits_of(gpu).multiprocessors),
        sums_(detail::allocate(gpu, most_blocks_ * sizeof(Squares))) {
    std::vector<std::future<void>> loading;
    const auto load = [&](SharedKernel& kernel, const char* instantiation) {
      loading.push_back(
          std::async(std::launch::async, [=, &kernel] { kernel = load_kernel("arrays.cuh", instantiation, gpu); }));
    };
    load(fill_[0], "fill<float>");
    load(fill_[1], "fill<double>");
    load(pick_[0], "pick<float>");
    load(pick_[1], "pick<double>");
    load(distance_[0], "distance<float, float>");
    load(distance_[1], "distance<float, double>");
    load(distance_[2], "distance<double, double>");
    for (auto& kernel : loading) kernel.get();
  }

  /// Only enqueues.
  void fill(void* array, ArraySize size, const Noise& noise, Stream stream) const {
    fill_[index_of(size.type.precision)]->launch(striding_grid(size.scalars()), stream, array, size.scalars(), noise);
  }

  /// The relative L2 distance of `array` from `gain` times `exact`, which is as precise or more. Waits for the stream.
  double distance(const void* array, ArraySize size, const void* exact, Precision exact_precision, double gain,
                  Stream stream) const {
    detail::Grid grid = striding_grid(size.scalars());
    grid.shared_bytes = kThreads * sizeof(Squares);
    distance_[index_of(size.type.precision) + index_of(exact_precision)]->launch(grid, stream, array, exact,
                                                                                 size.scalars(), gain, sums_.get());
    const auto sums = download<Squares>(sums_.get(), grid.blocks, stream);
    const Squares total = std::accumulate(sums.begin(), sums.end(), Squares{});
    return total.error == 0 ? 0 : std::sqrt(total.error / total.expected);
  }

  /// The array's scalars at `positions`. Waits for the stream.
  std::vector<double> pick(const void* array, Precision precision, const std::vector<Index>& positions,
                           Stream stream) const {
    const auto count = static_cast<Index>(positions.size());
    const detail::DeviceBuffer where = detail::upload(gpu_, positions.data(), count * sizeof(Index));
    const detail::DeviceBuffer picked = detail::allocate(gpu_, count * sizeof(double));
    pick_[index_of(precision)]->launch(striding_grid(count), stream, array, where.get(), count, picked.get());
    return download<double>(picked.get(), count, stream);
  }

 private:
  [[nodiscard]] detail::Grid striding_grid(Index count) const {
    return {std::min(grid_for(count).blocks, most_blocks_), kThreads};
  }

  int gpu_;
  Index most_blocks_;
  std::array<SharedKernel, 2> fill_;      ///< by precision
  std::array<SharedKernel, 2> pick_;      ///< by precision
  std::array<SharedKernel, 3> distance_;  ///< by how many of the two arrays are double
  detail::DeviceBuffer sums_;
};

}  // namespace texfft::perf
