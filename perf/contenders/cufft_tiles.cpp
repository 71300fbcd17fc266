#include <texfft/perf/contenders/cufft_tiles.hpp>

#include <cstring>

#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/data.hpp>

namespace texfft::perf {
namespace {

HostArray as_complex(const HostArray& real, std::size_t scalar_bytes) {
  HostArray complex(2 * real.size());
  for (std::size_t i = 0; i < real.size(); i += scalar_bytes) std::memcpy(&complex[2 * i], &real[i], scalar_bytes);
  return complex;
}

std::string chunk_arguments(ElementType type, const Tiling& tiling) {
  return detail::concat(detail::stored_type(type), tiling.z.tile > 1 ? ", true" : ", false");
}

}  // namespace

detail::Grid tile_grid(const Tiling& tiling) {
  return {tile_count(tiling) * detail::ceil_div(tile_size(tiling), kTileChunk), kThreads};
}

SharedKernel load_cut(ElementType type, Boundary boundary, const Tiling& tiling) {
  const std::string arguments =
      detail::concat(chunk_arguments(type, tiling), ", Border(", static_cast<int>(boundary), ")");
  return load_kernel("tiles.cuh", "cut<" + arguments + ">", detail::current_gpu());
}

SharedKernel load_paste(ElementType type, const Tiling& tiling) {
  return load_kernel("tiles.cuh", "paste<" + chunk_arguments(type, tiling) + ">", detail::current_gpu());
}

FilterSpectrum::FilterSpectrum(const Case& subject, ElementType type, const Shape& tile)
    : tiling_(tiling_with(tile.size(), [&](std::size_t axis) { return TileAxis{subject.filter[axis], tile[axis]}; })),
      spectrum_{{type.precision, Domain::complex}, product(type.domain == Domain::real ? halved(tile) : tile)},
      plan_(share_plan(type.domain == Domain::real ? Op::r2c : Op::c2c, type.precision, tile, 1)),
      cut_(load_cut(type, Boundary::zero, tiling_)) {
  HostArray filter = filter_of(subject, type.precision, 1.0 / static_cast<double>(product(tile)));
  if (type.domain != input_of(subject).type.domain) filter = as_complex(filter, type.bytes() / 2);
  filter_ = detail::upload(detail::current_gpu(), filter.data(), filter.size());
}

void FilterSpectrum::compute(void* padded, void* spectrum, void* workspace, Stream stream) const {
  cut_->launch(tile_grid(tiling_), stream, filter_.get(), padded, tiling_);
  plan_->execute(padded, spectrum, workspace, stream);
}

}  // namespace texfft::perf
