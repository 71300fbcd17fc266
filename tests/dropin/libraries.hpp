#pragma once

#include <cufftXt.h>
#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <texfft/dropin/signature.hpp>
#include <texfft/tests/support/device_test.hpp>

/// Calls cuFFT's function `name` in one of the two libraries.
#define TEXFFT_CALL(library, name, ...) (library).function<decltype(name)>(#name)(__VA_ARGS__)

namespace texfft::test {

/// cuFFT or the stand-in, open beside the other until the program ends.
class Library {
 public:
  Library(const char* variable, const char* usual_path) {
    const char* given = std::getenv(variable);
    handle_ = dlopen(given != nullptr ? given : usual_path, RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw std::runtime_error(std::string(dlerror()) + "; set " + variable);
  }

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  [[nodiscard]] bool is_stand_in() const {
    int value = 0;
    TEXFFT_CALL(*this, cufftGetProperty, detail::dropin::kSignatureProperty, &value);
    return value == detail::dropin::kSignature;
  }

 private:
  void* handle_;
};

inline const Library& cufft() {
  static const Library library("TEXFFT_CUFFT", TEXFFT_CUFFT_PATH);
  return library;
}

inline const Library& stand_in() {
  static const Library library("TEXFFT_STAND_IN", TEXFFT_STAND_IN_PATH);
  return library;
}

}  // namespace texfft::test
