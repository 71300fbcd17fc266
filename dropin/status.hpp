#pragma once

#include <cufft.h>

#include <cstdio>
#include <new>
#include <string>

#include <texfft/core/error.hpp>
#include <texfft/core/lifetime.hpp>
#include <texfft/core/text.hpp>

/// How the stand-in fails: by exceptions inside, and by cuFFT's codes at its border.
namespace texfft::detail::dropin {

struct Failure : Error {
  Failure(cufftResult code, const std::string& cause) : Error(cause), code(code) {}

  cufftResult code;
};

template <class... Parts>
[[noreturn]] void fail(cufftResult code, const Parts&... parts) {
  throw Failure(code, concat(parts...));
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(CUFFT_INVALID_VALUE, name, " is a null pointer");
  return *pointer;
}

/// The code for the exception that is being handled. Its cause goes to standard error in one line.
inline cufftResult report_exception(const char* function) noexcept {
  const auto report = [function](cufftResult code, const char* cause) {
    // Programs often destroy a handle that they never made, and cuFFT says nothing.
    if (code != CUFFT_INVALID_PLAN) std::fprintf(stderr, "texfft: %s: %s\n", function, cause);
    return code;
  };
  try {
    throw;
  } catch (const Failure& failure) {
    return report(failure.code, failure.what());
  } catch (const InvalidArgument& error) {
    return report(CUFFT_INVALID_VALUE, error.what());
  } catch (const Unsupported& error) {
    return report(CUFFT_NOT_SUPPORTED, error.what());
  } catch (const OutOfMemory& error) {
    return report(CUFFT_ALLOC_FAILED, error.what());
  } catch (const std::bad_alloc&) {
    return report(CUFFT_ALLOC_FAILED, "there is not enough host memory");
  } catch (const std::exception& error) {
    return report(CUFFT_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(CUFFT_INTERNAL_ERROR, "an unknown exception");
  }
}

/// The body of every exported function.
template <class Work>
cufftResult guarded(const char* function, Work work) noexcept {
  const Busy busy;
  try {
    work();
    return CUFFT_SUCCESS;
  } catch (...) {
    return report_exception(function);
  }
}

}  // namespace texfft::detail::dropin
