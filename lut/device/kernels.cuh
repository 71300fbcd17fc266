#pragma once

#include <texfft/core/device/integers.cuh>
#include <texfft/lut/device/twiddles.cuh>

namespace texfft::detail {

template <class Source>
TEXFFT_DEVICE void describe(SourceFacts& facts) {
  facts.storage = Source::kStorage;
  facts.entry_bytes = entry_bytes<Source>();
  for (int stages = 1; stages <= kTwiddleStages; ++stages) facts.extents[stages] = extent_of<Source>(stages);
  int length = 0;
  if constexpr (requires { Source::kRefusal; }) {
    for (const char* text = Source::kRefusal; *text != '\0' && length + 1 < int{sizeof(facts.refusal)}; ++text) {
      facts.refusal[length++] = *text;
    }
  }
  facts.refusal[length] = '\0';
}

/// With an empty `extent`, one thread writes the source's SourceFacts. Otherwise each fills one entry of a table whose
/// rows are `pitch` bytes apart. It is one kernel so that a source costs one compilation.
template <class Source>
TEXFFT_KERNEL(kTableThreads, 1)
build_table(void* output, Extent extent, Index pitch) {
  if (extent.width == 0) return describe<Source>(*static_cast<SourceFacts*>(output));
  if constexpr (Source::kStorage != Storage::none) {
    const Index entry = Index{block_index()} * kTableThreads + thread_index();
    const auto x = static_cast<int>(entry % extent.width);
    const auto y = static_cast<int>(entry / extent.width);
    auto* row = reinterpret_cast<typename Source::Entry*>(static_cast<char*>(output) + y * pitch);
    if (y < extent.height) row[x] = Source::fill(extent, x, y);
  }
}

/// Fills a table whose entries are `count` rows end to end, a thread to an entry.
template <class Real>
TEXFFT_KERNEL(kTableThreads, 1)
fill_rows(Complex<Real>* table, const RootRow* rows, int count) {
  const Index entry = Index{block_index()} * kTableThreads + thread_index();
  for (const RootRow* row = rows; row < rows + count; ++row) {
    const Index i = entry - row->first;
    if (i < 0 || i >= row->count) continue;
    table[entry] = exact_turn<Real>(2 * (row->squared ? i * i : i) * row->step, row->order);
  }
}

/// Of `worst` and every W(stage, i) that a run of `Count` stages or more can give, the furthest from `exact`.
template <int Count, class Reader, class Real>
TEXFFT_DEVICE Complex<Real> worst_of_runs(const Reader& twiddles, int stage, int i, Complex<double> exact,
                                          Complex<Real> worst) {
  const auto miss = [&](Complex<Real> w) {
    return (w.re - exact.re) * (w.re - exact.re) + (w.im - exact.im) * (w.im - exact.im);
  };
#pragma unroll
  for (int t = 0; t < Count; ++t) {
    const int first = stage - t;
    if (first < 0 || first + Count > Reader::kStages || i >= 1 << first) continue;
    Complex<Real> w[Count];
    twiddles.template run<kTwiddleColumnBits>(first, i, w);
    if (miss(w[t]) > miss(worst)) worst = w[t];
  }
  if constexpr (Count < kMostRunStages) return worst_of_runs<Count + 1>(twiddles, stage, i, exact, worst);
  return worst;
}

/// A table that counts the reads of each sector, taking its rows to lie end to end.
template <class Source, int Stages>
struct WatchedTable : TableView<Source, Stages> {
  unsigned* reads;

  template <class Column>
  TEXFFT_DEVICE auto operator()(Column x, int y = 0) const {
    constexpr Extent kExtent = extent_of<Source>(Stages);
    for (int column = greater(static_cast<int>(x), 0); column < x + 1 && column < kExtent.width; ++column) {
      const Index entry = Index{lesser(greater(y, 0), kExtent.height - 1)} * kExtent.width + column;
      atomic_add(reads + entry * entry_bytes<Source>() / kTableSectorBytes, 1U);
    }
    return TableView<Source, Stages>::operator()(x, y);
  }
};

/// Block `stage` reads its row of twiddles into the staged layout, and counts in `reads` as a WatchedTable does. Where
/// the source has several ways to a twiddle, it keeps the worst.
template <class Source, int Stages, class Real>
TEXFFT_KERNEL(kTableThreads, 1)
read_table(TableHandle handle, Complex<Real>* staged, unsigned* reads) {
  using Reader = Twiddles<Source, Stages>;
  const Reader twiddles(handle, shared_memory());
  const auto stage = static_cast<int>(block_index());
  for (int i = thread_index(); i < staged_row(stage + 1) - staged_row(stage); i += kTableThreads) {
    Source::lookup(WatchedTable<Source, Stages>{{handle}, reads}, stage, i);
    Complex<Real> w = twiddles.template at<kTwiddleColumnBits>(stage, i);
    if constexpr (Reader::template kHasRuns<Real>) {
      w = worst_of_runs<1>(twiddles, stage, i, exact_twiddle<double>(stage, i), w);
    }
    staged[staged_row(stage) + i] = w;
  }
}

}  // namespace texfft::detail
