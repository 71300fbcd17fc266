#pragma once

// Coalescing for the rows of real transforms, whose elements are not the threads' points. The rows lie in shared memory
// as they do in the array. A plain load or store moves them there or back in the order of memory, and the real
// transform's own load or store works on that buffer.

#include <texfft/fft/device/coalesce.cuh>
#include <texfft/fft/device/on_chip.cuh>

namespace texfft::detail {

/// As `Axis`, of a buffered row of `Length` elements. An odd pitch keeps neighbouring rows off each other's banks.
template <int Length>
struct BufferedRow {
  static constexpr int kLength = Length;

  static TEXFFT_DEVICE int place(Seat seat) { return seat.line * (Length | 1) + seat.thread; }

  template <class T, class Where>
  static TEXFFT_DEVICE auto of(const auto& worker) {
    const SharedAccessor<T> buffer = {reinterpret_cast<T*>(worker.block.exchange.memory)};
    return AxisView<SharedAccessor<T>, Endless::kMost>{buffer + place({0, worker.seat.line}), 1, 0};
  }
};

/// The same for the reals that a cosine or sine transform of type III or IV stores, which lie two or four apart from
/// one thread to the next. A gap after every row of the banks spreads them.
template <int Length>
struct SkewedRow {
  static constexpr int kLength = Length;

  static TEXFFT_DEVICE int place(Seat seat) {
    return seat.line * (skewed(Length) | 1) + static_cast<int>(skewed<unsigned>(seat.thread));
  }

  template <class Real>
  struct View {
    Real* row;

    template <Cache>
    TEXFFT_DEVICE void store(Position at, Real value) const {
      row[place({at.value(), 0})] = value;
    }
    /// Only its type is used.
    [[nodiscard]] TEXFFT_DEVICE auto pairs() const { return AxisView<SharedAccessor<Complex<Real>>, Endless::kMost>{}; }
  };

  template <class Real, class Where, int Width>
  static TEXFFT_DEVICE auto of(const auto& worker, Index /*offset*/) {
    return View<Real>{reinterpret_cast<Real*>(worker.block.exchange.memory) + place({0, worker.seat.line})};
  }
};

/// `Plain` fills the buffer, and `Loader` reads a `BufferedRow`.
template <class Loader, class Plain, int Length, bool Dense>
struct BufferedLoad {
  static TEXFFT_DEVICE void apply(auto& worker) {
    load_rows<Plain, Length, Dense>(worker, [](Seat seat) { return BufferedRow<Length>::place(seat); });
    Loader::apply(worker);
  }
};

/// `Storer` writes a `Row` of points or, with `Reals`, of reals, and `Plain` empties the buffer.
template <class Storer, class Plain, class Row, bool Dense, bool Reals>
struct BufferedStore {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto* points = worker.block.exchange.template claim<typename Worker::Point>();
    const auto* reals = reinterpret_cast<const typename Worker::Real*>(points);
    Storer::apply(worker);
    block_barrier();
    store_rows<Row::kLength, Dense, false>(worker, [&](auto& single, Seat seat) {
      if constexpr (Reals) {
        single.points[0].re = reals[Row::place(seat)];
      } else {
        single.points[0] = points[Row::place(seat)];
      }
      Plain::apply(single);
    });
  }
};

}  // namespace texfft::detail
