#include <texfft/perf/contenders/cufft_convolution.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/contenders/cufft_tiles.hpp>

namespace texfft::perf {
namespace {

using detail::concat;
using Cut = Pipeline::Cut;

/// How the forward transform finds its input: segments overlap within one long tile.
Tiling input_tiling(Tiling tiling, Cut cut) {
  if (cut != Cut::segments) return tiling;
  tiling.x.tile += (tiling.x.count - 1) * tiling.x.step;
  tiling.x.count = 1;
  return tiling;
}

std::unique_ptr<Contender> plan_with_kernels(const Case& subject, Precision precision, const Pipeline& pipeline) {
  const ElementType type = {precision, input_of(subject).type.domain};
  const bool real = type.domain == Domain::real;
  const bool times_all = pipeline.cut == Cut::tiles;
  const Tiling tiling = tiling_of(subject, pipeline);
  const Index tiles = tile_count(tiling);
  const FilterSpectrum filter(subject, type, pipeline.shape);
  const SharedCufftPlan forward = share_plan(real ? Op::r2c : Op::c2c, precision, pipeline.shape, tiles,
                                             pipeline.cut == Cut::segments ? tiling.x.step : 0);
  const SharedCufftPlan inverse = share_plan(real ? Op::c2r : Op::c2c, precision, pipeline.shape, tiles);
  const SharedKernel multiply =
      load_kernel("tiles.cuh", concat("multiply<", detail::real_type(precision), ">"), detail::current_gpu());

  // Arrays share memory where they can, which lets a small case stay in L2. An untimed padding is read again.
  Carving workspace;
  const std::size_t tiles_bytes = tiles * tile_size(tiling) * type.bytes();
  const std::size_t padded = workspace.take(tiles_bytes);
  const std::size_t spectra = workspace.take(tiles * filter.bytes());
  const std::size_t response = workspace.take(filter.bytes());
  const std::size_t cufft =
      workspace.take(std::max({filter.workspace_bytes(), forward->workspace_bytes(), inverse->workspace_bytes()}));
  const std::size_t results = !real ? spectra : times_all ? padded : workspace.take(tiles_bytes);

  const Tiling input = input_tiling(tiling, pipeline.cut);
  const Run cut = [=, kernel = load_cut(type, convolution_of(subject).boundary, tiling)](const Buffers& buffers) {
    kernel->launch(tile_grid(input), buffers.stream, buffers.input, at(buffers, padded), input);
  };
  const Run paste = [=, kernel = load_paste(type, tiling)](const Buffers& buffers) {
    kernel->launch(tile_grid(tiling), buffers.stream, at(buffers, results), buffers.output, tiling);
  };
  const auto prepare = [=](const Buffers& buffers) {
    filter.compute(at(buffers, padded), at(buffers, response), at(buffers, cufft), buffers.stream);
    if (!times_all) cut(buffers);
  };
  const auto run = [=, pairs = detail::ceil_div(tiles * filter.bins(), 2)](const Buffers& buffers) {
    if (times_all) cut(buffers);
    forward->execute(at(buffers, padded), at(buffers, spectra), at(buffers, cufft), buffers.stream);
    multiply->launch(grid_for(pairs), buffers.stream, at(buffers, spectra), at(buffers, response),
                     static_cast<unsigned>(pairs), static_cast<unsigned>(filter.bins()));
    inverse->execute(at(buffers, spectra), at(buffers, results), at(buffers, cufft), buffers.stream, CUFFT_INVERSE);
    if (times_all) paste(buffers);
  };
  const char* schedule = times_all ? "timed: cut, forward, multiply, inverse, paste; untimed: filter spectrum"
                                   : "timed: forward, multiply, inverse; untimed: filter spectrum, padding, cropping";
  return contender_of(run, {.workspace_bytes = workspace.bytes, .schedule = schedule}, prepare,
                      times_all ? do_nothing : paste);
}

}  // namespace

std::unique_ptr<Contender> plan_pipeline(const Case& subject, Precision precision, const Pipeline& pipeline) {
  const Tiling tiling = tiling_of(subject, pipeline);
  if (tile_count(tiling) * tile_size(tiling) > detail::power_of_two(31)) {
    throw Unsupported("the benchmark's cuFFT pipeline holds at most 2^31 padded samples");
  }
  if (pipeline.glue != Pipeline::Glue::kernels) return plan_with_callbacks(subject, pipeline);
  return plan_with_kernels(subject, precision, pipeline);
}

}  // namespace texfft::perf
