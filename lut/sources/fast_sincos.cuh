#pragma once

#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// No table: the special-function unit's `__sincosf`.
template <class Real>
struct FastSincosSource {
  static constexpr Storage kStorage = Storage::none;
  static constexpr const char* kRefusal = sizeof(Real) == 8 ? "the hardware's sine works in single precision only" : "";

  /// exp(j pi x)
  static TEXFFT_DEVICE Complex<Real> turn(Real x) {
    const Complex<float> w = fast_exp_j(static_cast<float>(x) * 3.14159265358979F);
    return {w.re, w.im};
  }

  static TEXFFT_DEVICE Complex<Real> lookup(const auto& /*table*/, int stage, int i) {
    const Complex<float> w = fast_exp_j(static_cast<float>(i) * (-3.14159265358979F / static_cast<float>(1 << stage)));
    return {w.re, w.im};
  }
};

}  // namespace texfft::detail
