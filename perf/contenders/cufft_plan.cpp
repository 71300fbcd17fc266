#include <texfft/perf/contenders/cufft_plan.hpp>

#include <cufftXt.h>

#include <utility>

#include <texfft/core/cuda.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>
#include <texfft/dropin/request.hpp>
#include <texfft/dropin/signature.hpp>

namespace texfft::perf {
namespace {

using Extents = std::vector<long long>;

void check(cufftResult status, std::string_view action) {
  if (status == CUFFT_SUCCESS) return;
  throw DeviceError(detail::concat("cuFFT failed while ", action, ": cufftResult ", static_cast<int>(status)));
}

/// Callbacks need nvJitLink and NVRTC at run time, and do not suit every size.
void require(cufftResult status, std::string_view what) {
  if (status == CUFFT_SUCCESS) return;
  throw Unsupported(detail::concat("cuFFT refused ", what, ": cufftResult ", static_cast<int>(status)));
}

cufftXtCallbackType callback_type(CufftCallback::Side side, Op op, Precision precision) {
  const bool wide = precision == Precision::f64;
  if (side == CufftCallback::Side::load) {
    if (op == Op::r2c) return wide ? CUFFT_CB_LD_REAL_DOUBLE : CUFFT_CB_LD_REAL;
    return wide ? CUFFT_CB_LD_COMPLEX_DOUBLE : CUFFT_CB_LD_COMPLEX;
  }
  if (op == Op::c2r) return wide ? CUFFT_CB_ST_REAL_DOUBLE : CUFFT_CB_ST_REAL;
  return wide ? CUFFT_CB_ST_COMPLEX_DOUBLE : CUFFT_CB_ST_COMPLEX;
}

cudaDataType data_type(Precision precision, bool real) {
  if (precision == Precision::f32) return real ? CUDA_R_32F : CUDA_C_32F;
  return real ? CUDA_R_64F : CUDA_C_64F;
}

}  // namespace

CufftPlan::CufftPlan() {
  require_real_cufft();
  check(cufftCreate(&handle_), "creating a plan");
}

// Delegating makes the destructor run if planning throws.
CufftPlan::CufftPlan(Op op, Precision precision, const Shape& shape, Index batch, Index input_distance,
                     std::vector<CufftCallback> callbacks)
    : CufftPlan() {
  if (shape.size() > 3) throw Unsupported("cuFFT transforms at most three axes");
  const Shape output_shape = op == Op::r2c ? halved(shape) : shape;
  Extents lengths(shape.begin(), shape.end());
  Extents output_extents(output_shape.begin(), output_shape.end());
  const bool dense = input_distance == 0;  // null extents ask for the basic layout, and the distances are then ignored
  check(cufftSetAutoAllocation(handle_, 0), "declining a workspace");
  callbacks_ = std::move(callbacks);
  for (CufftCallback& callback : callbacks_) {
    require(cufftXtSetJITCallback(handle_, callback.name.c_str(), callback.code.data(), callback.code.size(),
                                  callback_type(callback.side, op, precision), &callback.info),
            "a callback");
  }
  const cufftResult status =
      cufftXtMakePlanMany(handle_, static_cast<int>(lengths.size()), lengths.data(), dense ? nullptr : lengths.data(),
                          1, dense ? 1 : input_distance, data_type(precision, op == Op::r2c),
                          dense ? nullptr : output_extents.data(), 1, dense ? 1 : product(output_shape),
                          data_type(precision, op == Op::c2r), batch, &workspace_bytes_, data_type(precision, false));
  if (!callbacks_.empty()) require(status, "to plan with callbacks");
  check(status, "planning");
}

CufftPlan::CufftPlan(const detail::dropin::Request& request) : CufftPlan() {
  const auto& [shape, types, batch, input, output] = request;
  Extents lengths(shape.begin(), shape.end());
  Extents inembed(input.embed.begin(), input.embed.end());
  Extents onembed(output.embed.begin(), output.embed.end());
  check(cufftSetAutoAllocation(handle_, 0), "declining a workspace");
  check(cufftXtMakePlanMany(handle_, static_cast<int>(lengths.size()), lengths.data(),
                            inembed.empty() ? nullptr : inembed.data(), input.stride, input.distance, types.input,
                            onembed.empty() ? nullptr : onembed.data(), output.stride, output.distance, types.output,
                            batch, &workspace_bytes_, types.execution),
        "planning");
}

CufftPlan::~CufftPlan() { cufftDestroy(handle_); }

void CufftPlan::forward(void* input, void* output, void* workspace, Stream stream) const {
  execute(input, output, workspace, stream, CUFFT_FORWARD);
}

void CufftPlan::inverse(void* input, void* output, void* workspace, Stream stream) const {
  execute(input, output, workspace, stream, CUFFT_INVERSE);
}

void CufftPlan::execute(void* input, void* output, void* workspace, Stream stream, int direction) const {
  check(cufftSetStream(handle_, stream), "taking the stream");
  if (workspace_bytes_ > 0) check(cufftSetWorkArea(handle_, workspace), "taking the workspace");
  check(cufftXtExec(handle_, input, output, direction), "transforming");
}

SharedCufftPlan share_plan(Op op, Precision precision, const Shape& shape, Index batch, Index input_distance) {
  static detail::SharedPool<CufftPlan> pool;
  return pool.get(detail::concat(detail::Context::of(detail::current_gpu()).id(), " ",
                                 describe(Case{op, precision, shape, batch}), " ", input_distance),
                  [&] { return std::make_shared<CufftPlan>(op, precision, shape, batch, input_distance); });
}

void require_real_cufft() {
  using namespace detail::dropin;
  int value = 0;
  if (cufftGetProperty(kSignatureProperty, &value) != CUFFT_SUCCESS || value != kSignature) return;
  throw InvalidArgument("this process's cuFFT is texfft's stand-in: run benchmarks without 'texfft run' or LD_PRELOAD");
}

std::string cufft_version() {
  int version = 0;
  check(cufftGetVersion(&version), "telling its version");
  return detail::concat(version / 1000, ".", version % 1000 / 100, ".", version % 100);
}

}  // namespace texfft::perf
