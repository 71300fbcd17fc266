#include <texfft/perf/contenders/cufft_convolution.hpp>

#include <algorithm>

#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/contenders/cufft_plan.hpp>
#include <texfft/perf/contenders/cufft_tiles.hpp>
#include <texfft/perf/device/overlap.cuh>

namespace texfft::perf {
namespace {

using detail::concat;

bool paired(const Pipeline& pipeline) { return pipeline.glue == Pipeline::Glue::paired_callbacks; }

/// What cuFFT transforms.
ElementType point_type(const Case& subject, const Pipeline& pipeline) {
  return paired(pipeline) ? ElementType{subject.precision, Domain::complex} : input_of(subject).type;
}

std::string axis_text(const TileAxis& axis) {
  return concat("{", detail::join(Shape{axis.extent, axis.tile, axis.step, axis.count, axis.lead, axis.skip}, ", "),
                "}");
}

/// The text that precedes perf/device/callbacks.cuh, and fits it to a pipeline.
std::string callback_definitions(const Case& subject, const Pipeline& pipeline) {
  const Tiling tiling = tiling_of(subject, pipeline);
  const ElementType point = point_type(subject, pipeline);
  const bool nearest = convolution_of(subject).boundary == Boundary::nearest;
  std::string text =
      "#include <texfft/perf/device/overlap.cuh>\nusing texfft::Complex;\nusing namespace texfft::perf;\n";
  text += concat("using Real = ", detail::real_type(subject.precision), ";\n");
  text += concat("using Sample = ", detail::stored_type(input_of(subject).type), ";\n");
  text += concat("using Point = ", detail::stored_type(point), ";\n");
  text += concat("using Tiles = Overlap<Sample, Point, Tiling{", axis_text(tiling.z), ", ", axis_text(tiling.y), ", ",
                 axis_text(tiling.x), "}, ", nearest ? "true" : "false", ">;\n");
  return concat(text, "constexpr unsigned kBins = ",
                product(point.domain == Domain::real ? halved(pipeline.shape) : pipeline.shape), ";\n");
}

class CallbackConvolution : public Contender {
 public:
  CallbackConvolution(const Case& subject, const Pipeline& pipeline)
      : gpu_(detail::current_gpu()),
        type_(point_type(subject, pipeline)),
        batch_(detail::ceil_div(tile_count(tiling_of(subject, pipeline)), paired(pipeline) ? 2 : 1)),
        definitions_(callback_definitions(subject, pipeline)),
        arrays_(detail::allocate(gpu_, sizeof(CallbackArrays))),
        put_arrays_(load_kernel("tiles.cuh", "put<perf::CallbackArrays>", gpu_)),
        filter_(subject, type_, pipeline.shape),
        forward_(real() ? Op::r2c : Op::c2c, type_.precision, pipeline.shape, batch_, 0,
                 {callback("texfft_gather", "TEXFFT_GATHER", CufftCallback::Side::load)}),
        inverse_(real() ? Op::c2r : Op::c2c, type_.precision, pipeline.shape, batch_, 0,
                 {callback("texfft_multiply", "TEXFFT_MULTIPLY", CufftCallback::Side::load),
                  callback("texfft_scatter", "TEXFFT_SCATTER", CufftCallback::Side::store)}) {
    spectra_ = workspace_.take(batch_ * filter_.bytes());
    // The callbacks pass the tiles by, but a transform of several kernels may keep its own data there.
    tiles_ = real() ? workspace_.take(batch_ * product(pipeline.shape) * type_.bytes()) : spectra_;
    filter_spectrum_ = workspace_.take(filter_.bytes());
    cufft_ =
        workspace_.take(std::max({filter_.workspace_bytes(), forward_.workspace_bytes(), inverse_.workspace_bytes()}));
  }

  void prepare(const Buffers& buffers) const override {
    filter_.compute(at(buffers, tiles_), at(buffers, filter_spectrum_), at(buffers, cufft_), buffers.stream);
    put_arrays_->launch({}, buffers.stream, arrays_.get(),
                        CallbackArrays{buffers.input, at(buffers, filter_spectrum_), buffers.output});
  }

  void run(const Buffers& buffers) const override {
    forward_.execute(at(buffers, tiles_), at(buffers, spectra_), at(buffers, cufft_), buffers.stream);
    inverse_.execute(at(buffers, spectra_), at(buffers, tiles_), at(buffers, cufft_), buffers.stream, CUFFT_INVERSE);
  }

  [[nodiscard]] Costs costs() const override {
    return {.workspace_bytes = workspace_.bytes,
            .schedule = "timed: forward that pads, inverse that multiplies and crops; untimed: filter spectrum"};
  }

 private:
  [[nodiscard]] bool real() const { return type_.domain == Domain::real; }

  [[nodiscard]] CufftCallback callback(const char* name, const char* macro, CufftCallback::Side side) const {
    const std::string text = concat(definitions_, "#define ", macro, "\n#include <texfft/perf/device/callbacks.cuh>\n");
    return {side, name, link_time_code(text, detail::limits_of(gpu_).architecture), arrays_.get()};
  }

  int gpu_;
  ElementType type_;
  Index batch_;
  std::string definitions_;
  detail::DeviceBuffer arrays_;
  SharedKernel put_arrays_;
  FilterSpectrum filter_;
  CufftPlan forward_, inverse_;
  Carving workspace_;
  std::size_t spectra_ = 0, tiles_ = 0, filter_spectrum_ = 0, cufft_ = 0;
};

}  // namespace

std::unique_ptr<Contender> plan_with_callbacks(const Case& subject, const Pipeline& pipeline) {
  return std::make_unique<CallbackConvolution>(subject, pipeline);
}

}  // namespace texfft::perf
