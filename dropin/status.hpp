#pragma once

#include <cufft.h>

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
cufftResult report_exception(const char* function) noexcept;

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
