#pragma once

#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// Rows end to end, so that neighbouring threads read neighbouring entries at every stage. In a texture or in global
/// memory one table serves every length. Shared and constant memory are scarce, and hold only the rows in use.
template <class Real, Storage Where>
struct StagedSource {
  static constexpr Storage kStorage = Where;
  using Entry = Complex<Real>;

  static TEXFFT_DEVICE constexpr Extent extent(int stages) {
    return {staged_row(Where == Storage::shared || Where == Storage::constant ? stages : kTwiddleStages)};
  }
  static TEXFFT_DEVICE Entry fill(Extent /*extent*/, int x, int /*y*/) { return staged_entry<Real>(x); }
  static TEXFFT_DEVICE Complex<Real> lookup(const auto& table, int stage, int i) {
    // In 64 bits, the row's start becomes the load's constant offset, and costs no instruction.
    if constexpr (Where == Storage::global) return table(Index{staged_row(stage)} + i);
    return table(staged_row(stage) + i);
  }
};

}  // namespace texfft::detail
