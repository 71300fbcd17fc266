#pragma once

#include <texfft/lut/device/source.cuh>

namespace texfft::detail {

/// A source bound to its table, for stages below `Stages`: how every kernel reads twiddles. Lengths that are no power
/// of two also read `roots`, a table of the launch's own in the source's kind of storage: see
/// lut/device/root_table.cuh.
template <class Source, int Stages>
class Twiddles {
  using View = TableView<Source, Stages>;
  static constexpr int kTableBytes = View::extent().width * View::extent().height * entry_bytes<Source>();
  static constexpr int kPieces = Source::kStorage == Storage::shared ? (kTableBytes + 15) / 16 : 0;

 public:
  static constexpr int kSharedBytes = (kPieces + 7) / 8 * 128;
  static constexpr int kStages = Stages;

  template <class Real>
  static constexpr bool kHasRuns =
      requires(const View& table, Complex<Real> (&w)[2]) { Source::lookup_run(table, 0, 0, w); };

  /// Every thread of the block must construct it together, with `kSharedBytes` of `shared` to itself.
  TEXFFT_DEVICE Twiddles(TableHandle handle, char* shared, TableHandle roots = {}) : table_{handle}, roots_(roots) {
    if constexpr (kPieces > 0) {
      auto* copy = reinterpret_cast<SharedPiece*>(shared);
      for (int i = thread_index(); i < kPieces; i += block_threads()) {
        copy[i] = static_cast<const SharedPiece*>(handle.memory)[i];
      }
      table_.handle.memory = copy;
      block_barrier();
    }
  }

  /// W(stage, i), for i < 2^Bits.
  template <int Bits>
  [[nodiscard]] TEXFFT_DEVICE auto at(int stage, int i) const {
    if constexpr (Bits <= kTwiddleColumnBits) {
      return Source::lookup(table_, stage, i + bias_);
    } else {
      return at<kTwiddleColumnBits>(stage, i & (kTwiddleColumns - 1)) *
             at<Bits - kTwiddleColumnBits>(stage - kTwiddleColumnBits, i >> kTwiddleColumnBits);
    }
  }

  /// Sets each w[t] to W(first + t, i), for i < 2^Bits <= 2^first. Needs `kHasRuns`.
  template <int Bits, class Real, int Count>
  TEXFFT_DEVICE void run(int first, int i, Complex<Real> (&w)[Count]) const {
    static_assert(Count <= kMostRunStages);
    if constexpr (Bits <= kTwiddleColumnBits) {
      Source::lookup_run(table_, first, i + bias_, w);
    } else {
      Complex<Real> high[Count];
      run<kTwiddleColumnBits>(first, i & (kTwiddleColumns - 1), w);
      run<Bits - kTwiddleColumnBits>(first - kTwiddleColumnBits, i >> kTwiddleColumnBits, high);
#pragma unroll
      for (int t = 0; t < Count; ++t) w[t] = w[t] * high[t];
    }
  }

  /// exp(-2 j pi i step / order) for i < count, from the row that starts at entry `first`. No root of a row is a whole
  /// turn on. A `Split` row holds its first kTwiddleColumns roots and then every kTwiddleColumns-th, and the others are
  /// products.
  template <class Real, bool Split>
  [[nodiscard]] TEXFFT_DEVICE Complex<Real> root(int first, int i, Index step, Index order, Index count = 0) const {
    if constexpr (Source::kStorage == Storage::none) {
      // Within half a turn, the angle's own rounding is the least.
      const auto steps = static_cast<unsigned>((i + bias_) * step);
      const bool wraps = count * step > order / 2 && steps > order / 2;
      const auto nearest = static_cast<Real>(static_cast<int>(wraps ? order - steps : -steps));
      // The reciprocal in two parts is as exact as a division, which would take longer than the sine.
      const Real reciprocal = 2 / static_cast<Real>(order);
      const Real rest = multiply_add(-reciprocal, static_cast<Real>(order) / 2, Real{1}) * reciprocal;
      return Source::turn(multiply_add(nearest, reciprocal, nearest * rest));
    } else if constexpr (!Split) {
      return entry<Real>(first, i, count);
    } else {
      return entry<Real>(first, i & (kTwiddleColumns - 1), kTwiddleColumns) *
             entry<Real>(first + kTwiddleColumns, i >> kTwiddleColumnBits, count / kTwiddleColumns + 1);
    }
  }

  /// Makes later lookups look new to the compiler. It would otherwise keep one transform's twiddles alive for the next
  /// and spill them, which halves the speed of a convolution.
  TEXFFT_DEVICE void again() { bias_ += table_.handle.zero; }

 private:
  /// Entry `first + i` of the table of roots, for i < count.
  template <class Real>
  [[nodiscard]] TEXFFT_DEVICE Complex<Real> entry(int first, int i, Index count) const {
    const int index = first + i + bias_;
    if constexpr (Source::kStorage == Storage::texture1d) {
      return texture_fetch<Complex<Real>>(roots_.texture, index);
    } else if constexpr (Source::kStorage == Storage::global) {
      return load_read_only(static_cast<const Complex<Real>*>(roots_.memory) + (i + bias_) + first);
    } else {
      // Most rows of roots lie within one row of the texture, which is then a constant.
      const int y = (first % kTwiddleColumns + count <= kTwiddleColumns ? first : index) >> kTwiddleColumnBits;
      return texture_fetch<Complex<Real>>(roots_.texture, index - y * kTwiddleColumns, y);
    }
  }

  View table_;
  TableHandle roots_;
  int bias_ = 0;
};

}  // namespace texfft::detail
