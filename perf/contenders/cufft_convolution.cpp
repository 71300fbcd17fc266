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

class CufftConvolution : public Contender {
 public:
  CufftConvolution(const Case& subject, Precision precision, const Pipeline& pipeline)
      : cut_(pipeline.cut),
        type_{precision, input_of(subject).type.domain},
        tiling_(tiling_of(subject, pipeline)),
        filter_(subject, type_, pipeline.shape),
        forward_(share_plan(real() ? Op::r2c : Op::c2c, precision, pipeline.shape, tile_count(tiling_),
                            cut_ == Cut::segments ? tiling_.x.step : 0)),
        inverse_(share_plan(real() ? Op::c2r : Op::c2c, precision, pipeline.shape, tile_count(tiling_))),
        cut_signal_(load_cut(type_, convolution_of(subject).boundary, tiling_)),
        multiply_(
            load_kernel("tiles.cuh", concat("multiply<", detail::real_type(precision), ">"), detail::current_gpu())),
        paste_(load_paste(type_, tiling_)) {
    lay_out_workspace();
  }

  void prepare(const Buffers& buffers) const override {
    filter_.compute(at(buffers, padded_), at(buffers, filter_spectrum_), at(buffers, cufft_), buffers.stream);
    if (cut_ != Cut::tiles) cut(buffers);
  }

  void run(const Buffers& buffers) const override {
    if (cut_ == Cut::tiles) cut(buffers);
    forward_->execute(at(buffers, padded_), at(buffers, spectra_), at(buffers, cufft_), buffers.stream);
    const Index pairs = detail::ceil_div(tile_count(tiling_) * filter_.bins(), 2);
    multiply_->launch(grid_for(pairs), buffers.stream, at(buffers, spectra_), at(buffers, filter_spectrum_),
                      static_cast<unsigned>(pairs), static_cast<unsigned>(filter_.bins()));
    inverse_->execute(at(buffers, spectra_), at(buffers, results_), at(buffers, cufft_), buffers.stream, CUFFT_INVERSE);
    if (cut_ == Cut::tiles) paste(buffers);
  }

  void finish(const Buffers& buffers) const override {
    if (cut_ != Cut::tiles) paste(buffers);
  }

  [[nodiscard]] Costs costs() const override {
    return {.workspace_bytes = workspace_.bytes,
            .schedule = cut_ == Cut::tiles
                            ? "timed: cut, forward, multiply, inverse, paste; untimed: filter spectrum"
                            : "timed: forward, multiply, inverse; untimed: filter spectrum, padding, cropping"};
  }

 private:
  [[nodiscard]] bool real() const { return type_.domain == Domain::real; }

  /// Arrays share memory where they can, which lets a small case stay in L2.
  void lay_out_workspace() {
    const std::size_t tiles_bytes = tile_count(tiling_) * tile_size(tiling_) * type_.bytes();
    padded_ = workspace_.take(tiles_bytes);
    spectra_ = workspace_.take(tile_count(tiling_) * filter_.bytes());
    filter_spectrum_ = workspace_.take(filter_.bytes());
    cufft_ = workspace_.take(
        std::max({filter_.workspace_bytes(), forward_->workspace_bytes(), inverse_->workspace_bytes()}));
    if (!real()) {
      results_ = spectra_;
    } else {
      results_ =
          cut_ == Cut::tiles ? padded_ : workspace_.take(tiles_bytes);  // the next run reads an untimed padding again
    }
  }

  void cut(const Buffers& buffers) const {
    const Tiling tiling = input_tiling(tiling_, cut_);
    cut_signal_->launch(tile_grid(tiling), buffers.stream, buffers.input, at(buffers, padded_), tiling);
  }

  void paste(const Buffers& buffers) const {
    paste_->launch(tile_grid(tiling_), buffers.stream, at(buffers, results_), buffers.output, tiling_);
  }

  Cut cut_;
  ElementType type_;
  Tiling tiling_;
  FilterSpectrum filter_;
  SharedCufftPlan forward_, inverse_;
  SharedKernel cut_signal_, multiply_, paste_;
  Carving workspace_;
  std::size_t padded_ = 0, spectra_ = 0, filter_spectrum_ = 0, cufft_ = 0, results_ = 0;
};

}  // namespace

std::unique_ptr<Contender> plan_pipeline(const Case& subject, Precision precision, const Pipeline& pipeline) {
  const Tiling tiling = tiling_of(subject, pipeline);
  if (tile_count(tiling) * tile_size(tiling) > detail::power_of_two(31)) {
    throw Unsupported("the benchmark's cuFFT pipeline holds at most 2^31 padded samples");
  }
  if (pipeline.glue != Pipeline::Glue::kernels) return plan_with_callbacks(subject, pipeline);
  return std::make_unique<CufftConvolution>(subject, precision, pipeline);
}

}  // namespace texfft::perf
