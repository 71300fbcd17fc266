#pragma once

// What a twiddle source is. Each is a template over the precision:
//
//   template <class Real>
//   struct TwiddleSource {
//     static constexpr Storage kStorage = ...;
//     using Entry = ...;                                        // a texture takes 4, 8 or 16 bytes
//     static TEXFFT_DEVICE constexpr Extent extent(int stages); // of a table that serves stages below `stages`
//     static TEXFFT_DEVICE Entry fill(Extent extent, int x, int y);
//     static TEXFFT_DEVICE Complex<Real> lookup(const auto& table, int stage, int i);  // table(x, y), table.extent()
//   };
//
// `lookup` returns W(stage, i) = exp(-j pi i / 2^stage), for i < min(2^stage, kTwiddleColumns). A source without a
// table has only `kStorage` and `lookup`. One that cannot serve a precision says why in `kRefusal`.
//
// A source that keeps state from stage to stage, as a recurrence does, also has
//
//     template <int Stages>
//     static TEXFFT_DEVICE void lookup_run(const auto& table, int first, int i, Complex<Real> (&w)[Stages]);
//
// which sets each w[t] to W(first + t, i), for i < min(2^first, kTwiddleColumns) and up to kMostRunStages stages.

#include <texfft/core/device/hardware.cuh>
#include <texfft/lut/device/staged.cuh>
#include <texfft/lut/device/storage.cuh>

namespace texfft::detail {

inline constexpr int kMostRunStages = 5;

template <class Source>
TEXFFT_DEVICE constexpr Extent extent_of(int stages) {
  if constexpr (Source::kStorage == Storage::none) {
    return {0, 0};
  } else {
    return Source::extent(stages);
  }
}

template <class Source>
TEXFFT_DEVICE constexpr int entry_bytes() {
  if constexpr (Source::kStorage == Storage::none) {
    return 0;
  } else {
    return sizeof(typename Source::Entry);
  }
}

/// Where a source in constant memory finds its entries; lut/device/constant_bank.cuh defines it.
template <class Entry>
struct ConstantBank;

/// A source's table as its `lookup` sees it.
template <class Source, int Stages>
struct TableView {
  TableHandle handle;

  [[nodiscard]] static TEXFFT_DEVICE constexpr Extent extent() { return extent_of<Source>(Stages); }

  /// Entry (x, y). In a filtered texture `x` may be a float, and reads between the entries on each side of it.
  template <class Column>
  TEXFFT_DEVICE auto operator()(Column x, int y = 0) const {
    using Entry = typename Source::Entry;
    constexpr Storage kStorage = Source::kStorage;
    constexpr int kWidth = extent().width;
    if constexpr (kStorage == Storage::texture2d_filtered) {
      return texture_sample<Entry>(handle.texture, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
    } else if constexpr (kStorage == Storage::texture2d || kStorage == Storage::texture2d_pitched) {
      return texture_fetch<Entry>(handle.texture, x, y);
    } else if constexpr (kStorage == Storage::texture1d) {
      return texture_fetch<Entry>(handle.texture, y * kWidth + x);
    } else if constexpr (kStorage == Storage::global) {
      return load_read_only(static_cast<const Entry*>(handle.memory) + y * kWidth + x);
    } else if constexpr (kStorage == Storage::shared) {
      return static_cast<const Entry*>(handle.memory)[y * kWidth + x];
    } else {
      return ConstantBank<Entry>::entries()[y * kWidth + x];
    }
  }
};

}  // namespace texfft::detail
