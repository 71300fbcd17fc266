// A twiddle source of your own: run it with `texfft bench lut --precision f32 --twiddles docs/examples/fp16.cuh`.
//
// It keeps the default source's rows in half precision, so a texel takes 4 bytes instead of 8.

#include <cuda_fp16.h>

#include <texfft/lut/device/source.cuh>

template <class Real>
struct TwiddleSource {
  static constexpr texfft::Storage kStorage = texfft::Storage::texture1d;
  static constexpr const char* kRefusal = sizeof(Real) == 8 ? "an fp16 table serves single precision only" : "";
  using Entry = __half2;

  static TEXFFT_DEVICE constexpr texfft::Extent extent(int stages) { return {texfft::staged_row(stages)}; }

  static TEXFFT_DEVICE Entry fill(texfft::Extent /*extent*/, int x, int /*y*/) {
    const texfft::Complex<float> w = texfft::staged_entry<float>(x);
    return __floats2half2_rn(w.re, w.im);
  }

  static TEXFFT_DEVICE texfft::Complex<Real> lookup(const auto& table, int stage, int i) {
    const Entry w = table(texfft::staged_row(stage) + i);
    return {__low2float(w), __high2float(w)};
  }
};
