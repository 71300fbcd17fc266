#pragma once

#include <texfft/lut/sources/staged.cuh>

namespace texfft::detail {

/// One fetch a run: its last stage's twiddle is squared into those before it, as W(s, i) = W(s + 1, i)^2. Each squaring
/// doubles the error.
template <class Real>
struct RecurrenceSource : StagedSource<Real, Storage::texture1d> {
  template <int Stages>
  static TEXFFT_DEVICE void lookup_run(const auto& table, int first, int i, Complex<Real> (&w)[Stages]) {
    w[Stages - 1] = RecurrenceSource::lookup(table, first + Stages - 1, i);
#pragma unroll
    for (int t = Stages - 1; t > 0; --t) {
      w[t - 1] = {multiply_add(w[t].re, w[t].re, -w[t].im * w[t].im), 2 * w[t].re * w[t].im};
    }
  }
};

}  // namespace texfft::detail
