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

/// The function of perf/device/callbacks.cuh that `macro` chooses, as LTO-IR.
std::string callback_code(const std::string& definitions, const char* macro, int gpu) {
  detail::KernelSource source = kernel_source("callbacks.cuh", "");
  source.includes.insert(source.includes.begin(), "definitions.cuh");
  source.extra_headers.push_back({"definitions.cuh", concat(definitions, "#define ", macro, "\n")});
  return link_time_code(source, detail::limits_of(gpu).architecture);
}

}  // namespace

std::unique_ptr<Contender> plan_with_callbacks(const Case& subject, const Pipeline& pipeline) {
  using enum CufftCallback::Side;
  const int gpu = detail::current_gpu();
  const ElementType type = point_type(subject, pipeline);
  const bool real = type.domain == Domain::real;
  const Index batch = detail::ceil_div(tile_count(tiling_of(subject, pipeline)), paired(pipeline) ? 2 : 1);
  const std::shared_ptr<void> arrays = detail::allocate(gpu, sizeof(CallbackArrays));
  const SharedKernel put = load_kernel("tiles.cuh", "put<perf::CallbackArrays>", gpu);
  const FilterSpectrum filter(subject, type, pipeline.shape);
  const auto callback = [&](CufftCallback::Side side, const char* name, const char* macro) {
    return CufftCallback{side, name, callback_code(callback_definitions(subject, pipeline), macro, gpu), arrays.get()};
  };
  const auto plan = [&](Op op, const std::vector<CufftCallback>& callbacks) {
    const detail::dropin::Request request = {pipeline.shape, types_of(real ? op : Op::c2c, type.precision), batch};
    return std::make_shared<const CufftPlan>(request, callbacks);
  };
  const auto forward = plan(Op::r2c, {callback(load, "texfft_gather", "TEXFFT_GATHER")});
  const auto inverse = plan(Op::c2r, {callback(load, "texfft_multiply", "TEXFFT_MULTIPLY"),
                                      callback(store, "texfft_scatter", "TEXFFT_SCATTER")});

  Carving workspace;
  const std::size_t spectra = workspace.take(batch * filter.bytes());
  // The callbacks pass the tiles by, but a transform of several kernels may keep its own data there.
  const std::size_t tiles = real ? workspace.take(batch * product(pipeline.shape) * type.bytes()) : spectra;
  const std::size_t response = workspace.take(filter.bytes());
  const std::size_t cufft =
      workspace.take(std::max({filter.workspace_bytes(), forward->workspace_bytes(), inverse->workspace_bytes()}));

  const auto prepare = [=](const Buffers& buffers) {
    filter.compute(at(buffers, tiles), at(buffers, response), at(buffers, cufft), buffers.stream);
    put->launch({}, buffers.stream, arrays.get(), CallbackArrays{buffers.input, at(buffers, response), buffers.output});
  };
  const auto run = [=](const Buffers& buffers) {
    forward->execute(at(buffers, tiles), at(buffers, spectra), at(buffers, cufft), buffers.stream);
    inverse->execute(at(buffers, spectra), at(buffers, tiles), at(buffers, cufft), buffers.stream, CUFFT_INVERSE);
  };
  const char* schedule = "timed: forward that pads, inverse that multiplies and crops; untimed: filter spectrum";
  return contender_of(run, {.workspace_bytes = workspace.bytes, .schedule = schedule}, prepare);
}

}  // namespace texfft::perf
