// cuFFT's calls that run a plan.

#include <cufftXt.h>

#include <texfft/dropin/handles.hpp>

using namespace texfft::detail::dropin;

namespace {

/// As in cuFFT, the plan says what the arrays hold. The function's name gives at most the direction.
cufftResult execute(const char* function, cufftHandle plan, void* input, void* output, int direction) {
  using texfft::Kind;
  using texfft::detail::Direction;
  return with_handle(function, plan, [&](Handle& handle) {
    Transform& transform = handle.planned();
    if (input == nullptr || output == nullptr) {
      fail(CUFFT_INVALID_VALUE, "the ", input == nullptr ? "input" : "output", " is a null pointer");
    }
    if (transform.kind() == Kind::complex && direction != CUFFT_FORWARD && direction != CUFFT_INVERSE) {
      fail(CUFFT_INVALID_VALUE, "the direction is ", direction, ", but must be CUFFT_FORWARD or CUFFT_INVERSE");
    }
    if (transform.kind() == Kind::real_to_complex && direction != CUFFT_FORWARD) {
      fail(CUFFT_INVALID_VALUE, "a real-to-complex plan runs forward only");
    }
    if (handle.work_area.address == nullptr && transform.work_bytes() > 0) {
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
  return execute(__func__, plan, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output) {
  return execute(__func__, plan, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
  return execute(__func__, plan, input, output, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
  return execute(__func__, plan, input, output, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(__func__, plan, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(__func__, plan, input, output, CUFFT_INVERSE);
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return execute(__func__, plan, input, output, direction);
}
