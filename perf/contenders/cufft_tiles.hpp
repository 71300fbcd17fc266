#pragma once

// What cuFFT's convolutions with kernels and with callbacks have in common.

#include <utility>

#include <texfft/perf/arrays/gpu_arrays.hpp>
#include <texfft/perf/contenders/cufft_convolution.hpp>
#include <texfft/perf/contenders/cufft_plan.hpp>

namespace texfft::perf {

inline Index tile_count(const Tiling& tiling) { return tiling.z.count * tiling.y.count * tiling.x.count; }
inline Index tile_size(const Tiling& tiling) { return tiling.z.tile * tiling.y.tile * tiling.x.tile; }

/// The tiling of `rank` axes, slowest first, of which `axis_of(i)` gives each.
Tiling tiling_with(std::size_t rank, auto axis_of) {
  const auto from_end = [&](std::size_t back) { return back <= rank ? axis_of(rank - back) : TileAxis{}; };
  return {from_end(3), from_end(2), from_end(1)};
}

/// For the kernels that cut and paste.
detail::Grid tile_grid(const Tiling& tiling);

SharedKernel load_cut(ElementType type, Boundary boundary, const Tiling& tiling);
SharedKernel load_paste(ElementType type, const Tiling& tiling);

/// Hands out parts of a workspace, as offsets.
struct Carving {
  std::size_t bytes = 0;

  std::size_t take(std::size_t more) { return std::exchange(bytes, bytes + aligned(more)); }
};

/// Transforms the filter as one tile of `type`, scaled to make up for cuFFT's unscaled inverse.
class FilterSpectrum {
 public:
  FilterSpectrum(const Case& subject, ElementType type, const Shape& tile);

  /// `padded` has room for a tile.
  void compute(void* padded, void* spectrum, void* workspace, Stream stream) const;

  [[nodiscard]] Index bins() const { return spectrum_.elements; }
  [[nodiscard]] std::size_t bytes() const { return spectrum_.bytes(); }
  [[nodiscard]] std::size_t workspace_bytes() const { return plan_->workspace_bytes(); }

 private:
  Tiling tiling_;
  ArraySize spectrum_;
  SharedCufftPlan plan_;
  SharedKernel cut_;
  std::shared_ptr<void> filter_;
};

}  // namespace texfft::perf
