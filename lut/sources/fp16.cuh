#pragma once

#include <texfft/core/device/narrow.cuh>
#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// The staged table in half precision, so that a texel takes 4 bytes.
template <class Real>
struct Fp16Source {
  static constexpr Storage kStorage = Storage::texture1d;
  static constexpr const char* kRefusal = sizeof(Real) == 8 ? "an fp16 table serves single precision only" : "";
  using Entry = Complex<Float16>;

  static TEXFFT_DEVICE constexpr Extent extent(int /*stages*/) { return {staged_row(kTwiddleStages)}; }

  static TEXFFT_DEVICE Entry fill(Extent /*extent*/, int x, int /*y*/) {
    return converted<Entry>(staged_entry<float>(x));
  }

  static TEXFFT_DEVICE Complex<Real> lookup(const auto& table, int stage, int i) {
    return converted<Complex<Real>>(table(staged_row(stage) + i));
  }
};

}  // namespace texfft::detail
