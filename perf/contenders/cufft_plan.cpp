#include <texfft/perf/contenders/cufft_plan.hpp>

#include <cufftXt.h>

#include <utility>

#include <texfft/core/cuda.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/dropin/signature.hpp>

namespace texfft::perf {
namespace {

using detail::dropin::Request;
using Extents = std::vector<long long>;

cufftXtCallbackType callback_type(CufftCallback::Side side, const detail::dropin::DataTypes& types) {
  const bool load = side == CufftCallback::Side::load;
  const cudaDataType type = load ? types.input : types.output;
  if (type == CUDA_R_32F) return load ? CUFFT_CB_LD_REAL : CUFFT_CB_ST_REAL;
  if (type == CUDA_R_64F) return load ? CUFFT_CB_LD_REAL_DOUBLE : CUFFT_CB_ST_REAL_DOUBLE;
  if (type == CUDA_C_32F) return load ? CUFFT_CB_LD_COMPLEX : CUFFT_CB_ST_COMPLEX;
  return load ? CUFFT_CB_LD_COMPLEX_DOUBLE : CUFFT_CB_ST_COMPLEX_DOUBLE;
}

}  // namespace

detail::dropin::DataTypes types_of(Op op, Precision precision) {
  constexpr cufftType kTypes[][3] = {{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}, {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}};
  return detail::dropin::DataTypes::of(kTypes[static_cast<int>(precision)][static_cast<int>(op)]);
}

CufftPlan::CufftPlan(const Request& request, std::vector<CufftCallback> callbacks) : callbacks_(std::move(callbacks)) {
  const auto& [shape, types, batch, input, output] = request;
  if (shape.size() > 3) throw Unsupported("cuFFT transforms at most three axes");
  Extents lengths(shape.begin(), shape.end());
  Extents inembed(input.embed.begin(), input.embed.end());
  Extents onembed(output.embed.begin(), output.embed.end());
  check_cufft(cufftSetAutoAllocation(handle_.value, 0), "declining a workspace");
  // Callbacks need nvJitLink and NVRTC at run time, and do not suit every size.
  for (CufftCallback& callback : callbacks_) {
    check_cufft<Unsupported>(
        cufftXtSetJITCallback(handle_.value, callback.name.c_str(), callback.code.data(), callback.code.size(),
                              callback_type(callback.side, types), &callback.info),
        "taking a callback");
  }
  const cufftResult status = cufftXtMakePlanMany(
      handle_.value, static_cast<int>(lengths.size()), lengths.data(), inembed.empty() ? nullptr : inembed.data(),
      input.stride, input.distance, types.input, onembed.empty() ? nullptr : onembed.data(), output.stride,
      output.distance, types.output, batch, &workspace_bytes_, types.execution);
  if (!callbacks_.empty()) check_cufft<Unsupported>(status, "planning with callbacks");
  check_cufft(status, "planning");
}

void CufftPlan::execute(void* input, void* output, void* workspace, Stream stream, int direction) const {
  check_cufft(cufftSetStream(handle_.value, stream), "taking the stream");
  if (workspace_bytes_ > 0) check_cufft(cufftSetWorkArea(handle_.value, workspace), "taking the workspace");
  check_cufft(cufftXtExec(handle_.value, input, output, direction), "transforming");
}

SharedCufftPlan share_plan(Op op, Precision precision, const Shape& shape, Index batch, Index input_distance) {
  static detail::SharedPool<CufftPlan> pool;
  Request request = {shape, types_of(op, precision), batch};
  if (input_distance > 0) {
    const Shape output = op == Op::r2c ? halved(shape) : shape;
    request.input = {shape, 1, input_distance};
    request.output = {output, 1, product(output)};
  }
  return pool.get(detail::concat(detail::Context::of(detail::current_gpu()).id(), " ",
                                 describe(Case{op, precision, shape, batch}), " ", input_distance),
                  [&] { return std::make_shared<CufftPlan>(request); });
}

void require_real_cufft() {
  using namespace detail::dropin;
  int value = 0;
  if (cufftGetProperty(kSignatureProperty, &value) != CUFFT_SUCCESS || value != kSignature) return;
  throw InvalidArgument("this process's cuFFT is texfft's stand-in: run benchmarks without 'texfft run' or LD_PRELOAD");
}

std::string cufft_version() {
  int version = 0;
  check_cufft(cufftGetVersion(&version), "telling its version");
  return detail::concat(version / 1000, ".", version % 1000 / 100, ".", version % 100);
}

}  // namespace texfft::perf
