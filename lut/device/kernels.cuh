#pragma once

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

/// Block `stage` reads its row of twiddles through a `Twiddles`, into the staged layout.
template <class Reader, class Real>
TEXFFT_KERNEL(kTableThreads, 1)
read_table(TableHandle handle, Complex<Real>* staged) {
  const Reader twiddles(handle, shared_memory());
  const auto stage = static_cast<int>(block_index());
  for (int i = thread_index(); i < staged_row(stage + 1) - staged_row(stage); i += kTableThreads) {
    staged[staged_row(stage) + i] = twiddles.template at<kTwiddleColumnBits>(stage, i);
  }
}

}  // namespace texfft::detail
