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
  static TEXFFT_DEVICE int place(Seat seat) { return seat.line * (Length | 1) + seat.thread; }

  template <class T, class Where>
  static TEXFFT_DEVICE auto of(const auto& worker) {
    const SharedAccessor<T> buffer = {reinterpret_cast<T*>(worker.block.exchange.memory)};
    return AxisView<SharedAccessor<T>, Endless::kMost>{buffer + place({0, worker.seat.line}), 1, 0};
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

/// `Storer` writes a `BufferedRow` of points or, with `Reals`, of reals, and `Plain` empties the buffer.
template <class Storer, class Plain, int Length, bool Dense, bool Reals>
struct BufferedStore {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto* points = worker.block.exchange.template claim<typename Worker::Point>();
    const auto* reals = reinterpret_cast<const typename Worker::Real*>(points);
    Storer::apply(worker);
    block_barrier();
    store_rows<Length, Dense, false>(worker, [&](auto& single, Seat seat) {
      if constexpr (Reals) {
        single.points[0].re = reals[BufferedRow<Length>::place(seat)];
      } else {
        single.points[0] = points[BufferedRow<Length>::place(seat)];
      }
      Plain::apply(single);
    });
  }
};

}  // namespace texfft::detail
