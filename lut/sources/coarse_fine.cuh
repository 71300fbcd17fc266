#pragma once

#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// Half a turn in C F steps, as the product of two tables that lie end to end: F fine entries one step apart, then C
/// coarse ones F steps apart. With `Fine` 0, F is C or half of it, which makes the pair smallest.
template <class Real, int Fine>
struct CoarseFineSource {
  static constexpr Storage kStorage = Storage::texture1d;
  using Entry = Complex<Real>;

  static TEXFFT_DEVICE constexpr Extent extent(int stages) {
    const int fine = Fine > 0 ? Fine : 1 << ((stages - 1) / 2);
    const int coarse = (1 << (stages - 1)) / fine;
    return {fine + (coarse > 0 ? coarse : 1)};
  }

  static TEXFFT_DEVICE Entry fill(Extent extent, int x, int /*y*/) {
    const int fine = fine_entries(extent);
    const int coarse = extent.width - fine;
    return x < fine ? exact_turn<Real>(x, Index{coarse} * fine) : exact_turn<Real>(x - fine, coarse);
  }

  static TEXFFT_DEVICE Complex<Real> lookup(const auto& table, int stage, int i) {
    const unsigned fine = fine_entries(table.extent());
    const unsigned stride = (table.extent().width - fine) * fine >> stage;
    if (stride >= fine) return table(static_cast<int>(fine + i * (stride / fine)));  // early stages are all coarse
    const unsigned step = i * stride;
    return table(static_cast<int>(fine + step / fine)) * table(static_cast<int>(step % fine));
  }

 private:
  static TEXFFT_DEVICE constexpr int fine_entries(Extent extent) {
    if (Fine > 0) return Fine;
    return extent.width / (extent.width % 3 == 0 ? 3 : 2);
  }
};

}  // namespace texfft::detail
