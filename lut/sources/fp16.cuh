#pragma once

#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// The staged table in half precision, so that a texel takes 4 bytes.
template <class Real>
struct Fp16Source {
  static constexpr Storage kStorage = Storage::texture1d;
  static constexpr const char* kRefusal = sizeof(Real) == 8 ? "an fp16 table serves single precision only" : "";
  struct alignas(4) Entry {
    unsigned short re, im;
  };

  static TEXFFT_DEVICE constexpr Extent extent(int /*stages*/) { return {staged_row(kTwiddleStages)}; }

  static TEXFFT_DEVICE Entry fill(Extent /*extent*/, int x, int /*y*/) {
    const Complex<double> w = staged_entry<double>(x);
    return {narrowed(w.re), narrowed(w.im)};
  }

  static TEXFFT_DEVICE Complex<Real> lookup(const auto& table, int stage, int i) {
    const Entry w = table(staged_row(stage) + i);
    return {widened(w.re), widened(w.im)};
  }

 private:
  /// The nearest half, for |x| <= 1. Scaled so, a double's exponent field and its subnormals are the half's.
  static TEXFFT_DEVICE unsigned short narrowed(double x) {
    const auto bits = same_bits<unsigned long>((x < 0 ? -x : x) * 0x1p-1008) << 1 >> 1;
    return static_cast<unsigned short>((x < 0 ? 0x8000 : 0) | (bits + (1UL << 41)) >> 42);
  }

  static TEXFFT_DEVICE float widened(unsigned short half) {
#ifdef __CUDA_ARCH__
    float x = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
#else
    return same_bits<float>((half & 0x8000U) << 16 | (half & 0x7fffU) << 13) * 0x1p112F;
#endif
  }
};

}  // namespace texfft::detail
