// cuFFT's calls that run a plan.

#include <cufftXt.h>

#include <texfft/dropin/handles.hpp>

using namespace texfft::detail::dropin;

namespace {

/// `type` is the one that the function's name gives, if any.
cufftResult execute(const char* function, cufftHandle plan, std::optional<cufftType> type, void* input, void* output,
                    int direction = CUFFT_FORWARD) {
  using texfft::detail::Direction;
  return with_handle(function, plan, [&](Handle& handle) {
    Transform& transform = handle.planned();
    if (input == nullptr || output == nullptr) {
      fail(CUFFT_INVALID_VALUE, "the ", input == nullptr ? "input" : "output", " is a null pointer");
    }
    if (type && DataTypes::of(*type) != transform.types()) fail(CUFFT_EXEC_FAILED, "the plan is of another type");
    if (transform.kind() == texfft::Kind::complex && direction != CUFFT_FORWARD && direction != CUFFT_INVERSE) {
      fail(CUFFT_INVALID_VALUE, "the direction is ", direction, ", but must be CUFFT_FORWARD or CUFFT_INVERSE");
    }
    if (handle.work_area == nullptr && transform.work_bytes() > 0) {
      fail(CUFFT_NO_WORKSPACE, "the plan needs a work area of ", transform.work_bytes(), " bytes");
    }
    try {
      transform.run(input, output, direction == CUFFT_FORWARD ? Direction::forward : Direction::inverse, handle.stream,
                    handle.work_area);
    } catch (const texfft::DeviceError& error) {
      fail(CUFFT_EXEC_FAILED, error.what());
    }
  });
}

}  // namespace

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_C2C, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output) {
  return execute(__func__, plan, CUFFT_R2C, input, output);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
  return execute(__func__, plan, CUFFT_C2R, input, output);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, input, output, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(__func__, plan, CUFFT_D2Z, input, output);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(__func__, plan, CUFFT_Z2D, input, output);
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return execute(__func__, plan, {}, input, output, direction);
}
