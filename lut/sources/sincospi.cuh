#pragma once

#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// No table: the maths library's `sincospi`, whose argument is exact at powers of two.
template <class Real>
struct SincospiSource {
  static constexpr Storage kStorage = Storage::none;

  /// exp(j pi x)
  static TEXFFT_DEVICE Complex<Real> turn(Real x) { return exp_j_pi(x); }

  static TEXFFT_DEVICE Complex<Real> lookup(const auto& /*table*/, int stage, int i) {
    return turn(static_cast<Real>(i) * (Real{-1} / static_cast<Real>(1 << stage)));
  }
};

}  // namespace texfft::detail
