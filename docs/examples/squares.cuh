// A twiddle source of your own: run it with `texfft bench lut --twiddles sincospi,docs/examples/squares.cuh`.
//
// It is a recurrence with no table: one sine and cosine for a run of stages, and squares for the rest.

#include <texfft/lut/device/source.cuh>

template <class Real>
struct TwiddleSource {
  static constexpr texfft::Storage kStorage = texfft::Storage::none;

  static TEXFFT_DEVICE texfft::Complex<Real> lookup(const auto& /*table*/, int stage, int i) {
    return texfft::detail::exp_j_pi(static_cast<Real>(i) * (Real{-1} / static_cast<Real>(1 << stage)));
  }

  template <int Stages>
  static TEXFFT_DEVICE void lookup_run(const auto& table, int first, int i, texfft::Complex<Real> (&w)[Stages]) {
    w[Stages - 1] = lookup(table, first + Stages - 1, i);
#pragma unroll
    for (int t = Stages - 1; t > 0; --t) w[t - 1] = w[t] * w[t];
  }
};
