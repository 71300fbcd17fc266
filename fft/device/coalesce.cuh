#pragma once

// Policies that go through a tile in the order of memory, whichever points the threads hold for their butterflies. Each
// applies another policy to workers of a single point.

#include <texfft/fft/device/pass.cuh>

namespace texfft::detail {

using OnePoint = Layout<1, 1, 1, 1>;

/// Deals the numbers below `Count` to the block's threads, and calls `action(number, turn)`.
template <class Tile, int Count>
TEXFFT_DEVICE void deal(auto action, unsigned thread = thread_index()) {
#pragma unroll
  for (int turn = 0; turn < ceil_div(Count, Tile::kThreads); ++turn) {
    const unsigned number = thread + turn * Tile::kThreads;
    if ((turn + 1) * Tile::kThreads <= Count || number < Count) action(number, turn);
  }
}

/// Point `number` of a tile whose lines of `Length` points lie end to end.
template <class Tile, int Length>
TEXFFT_DEVICE Seat along_lines(unsigned number) {
  const unsigned line = bounded_quotient<Length, Index{Tile::kLines} * Length>(number);
  return {static_cast<int>(number - line * Length), static_cast<int>(line)};
}

/// Writes the thread's points to shared memory, each at its place without padding, for all threads to read.
template <class Worker>
TEXFFT_DEVICE const typename Worker::Point* publish(Worker& worker, bool writes = true) {
  using Tile = typename Worker::Tile;
  auto* shared = worker.block.exchange.template claim<typename Worker::Point>();
  worker.each([&](auto point, int i) {
    const Position at = worker.position(i);
    if (writes) (shared + Tile::place(worker.seat.line, at.first))[Tile::place(0, at.ahead)] = point;
  });
  block_barrier();
  return shared;
}

/// Undoes `publish`.
template <class Worker>
TEXFFT_DEVICE void collect(Worker& worker, const typename Worker::Point* shared) {
  using Tile = typename Worker::Tile;
  const auto* own = shared + Tile::place(worker.seat.line, worker.seat.thread);
  worker.each([&](auto& point, int i) { point = own[Tile::place(0, worker.position(i).ahead)]; });
}

/// The same thread, before it has its points.
template <class Worker>
TEXFFT_DEVICE auto at_the_start(const Worker& worker) {
  return typename Worker::template With<typename Worker::Tile::Input>(worker.block, worker.share, worker.seat);
}

/// The same thread after an exchange, with the points that a transform starts from.
TEXFFT_DEVICE auto restarted(auto& worker) {
  auto next = at_the_start(worker);
  collect(next, publish(worker, !worker.seat.spare));
  return next;
}

/// Asks L2 for what `Loader` will read `Ahead` tiles on, in a later block, if it has a `request`. It keeps memory busy
/// where too few blocks are resident to do so.
template <class Loader, unsigned Ahead>
struct Prefetch {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Single = typename Worker::template With<OnePoint>;
    if constexpr (requires(Single single) { Loader::request(single); }) {
      // A thread with a row to itself would ask once for each point.
      constexpr bool kAlone = Worker::Tile::kIn == Order::along_line && Worker::Tile::kLineThreads == 1;
      if constexpr (Worker::Tile::kUniform && !Worker::Lines::kPadded && !kAlone) {
        by_seats<Single>(worker);
      } else {
        by_cache_lines<Single>(worker);
      }
    }
  }

 private:
  /// Neighbours that share a cache line each ask for another of their points. Where the tile allows it, this measured
  /// up to 5% faster.
  template <class Single, class Worker>
  static TEXFFT_DEVICE void by_seats(const Worker& worker) {
    using Tile = typename Worker::Tile;
    constexpr int kSideBySide = Tile::kIn == Order::along_line ? Tile::kLineThreads : Tile::kLines;
    constexpr int kSharers = lesser<int>(kSideBySide, 128 / sizeof(typename Tile::Point));
    Single later(worker.block, worker.share, worker.seat);
    later.line += Ahead * Tile::kLines;
    if (later.line >= Worker::end_place({0, worker.block.arguments.units, 0})) return;
#pragma unroll
    for (int first = 0; first < Worker::kPoints; first += kSharers) {
      const int i = first + thread_index() % kSharers;
      later.seat.thread = worker.position(i).value();
      if (i < Worker::kPoints) Loader::request(later);
    }
  }

  template <class Single, class Worker>
  static TEXFFT_DEVICE void by_cache_lines(const Worker& worker) {
    using Tile = typename Worker::Tile;
    constexpr bool kAlong = Tile::kIn == Order::along_line;
    constexpr int kPerCacheLine = 128 / sizeof(typename Tile::Point);
    constexpr int kPerRow = ceil_div(Tile::kLines, kPerCacheLine);
    constexpr int kRequests = kAlong ? ceil_div(Tile::kLines * Tile::kLength, kPerCacheLine) : kPerRow * Tile::kLength;
    const Share later = {worker.share.first_unit, worker.block.arguments.units, worker.share.tile + Ahead};
    if (Worker::first_place(later) >= Worker::end_place(later)) return;
    deal<Tile, kRequests>([&](unsigned number, int /*turn*/) {
      const unsigned row = bounded_quotient<kPerRow, kRequests>(number);
      const Seat across = {static_cast<int>(row), static_cast<int>((number - row * kPerRow) * kPerCacheLine)};
      Loader::request(
          Single(worker.block, later, kAlong ? along_lines<Tile, Tile::kLength>(number * kPerCacheLine) : across));
    });
  }
};

/// The worker that moves point `number` of a tile, or the last point if the tile ends before that: a repeat costs less
/// than a branch. In a `Dense` array the lines lie end to end, so the tile passes for one long line.
template <int Length, bool Dense, class Worker>
TEXFFT_DEVICE auto mover_of(Worker& worker, unsigned& number) {
  number = lesser(number, Worker::places_in(worker.share) * Length - 1);
  const Seat seat = Dense ? Seat{static_cast<int>(number), 0} : along_lines<typename Worker::Tile, Length>(number);
  return typename Worker::template With<OnePoint>(worker.block, worker.share, seat, true);
}

/// Loads the tile's rows of `Length` points in the order of memory, each point to `place(seat)` in shared memory.
template <class Loader, int Length, bool Dense, class Worker>
TEXFFT_DEVICE const typename Worker::Point* load_rows(Worker& worker, auto place) {
  using Tile = typename Worker::Tile;
  constexpr int kCount = Tile::kLines * Length;
  typename Worker::Point loaded[ceil_div(kCount, Tile::kThreads)];
  deal<Tile, kCount>([&](unsigned number, int turn) {
    auto single = mover_of<Length, Dense>(worker, number);
    Loader::apply(single);
    loaded[turn] = single.points[0];
  });
  auto* shared = worker.block.exchange.template claim<typename Worker::Point>();
  deal<Tile, kCount>(
      [&](unsigned number, int turn) { shared[place(along_lines<Tile, Length>(number))] = loaded[turn]; });
  block_barrier();
  return shared;
}

/// Calls `store(single, seat)` for each point of the tile's rows of `Length`, in the order of memory. With `Once`, no
/// point is repeated.
template <int Length, bool Dense, bool Once, class Worker>
TEXFFT_DEVICE void store_rows(Worker& worker, auto store) {
  using Tile = typename Worker::Tile;
  const auto store_one = [&](unsigned number, int /*turn*/) {
    if (Once && number >= Worker::places_in(worker.share) * Length) return;
    auto single = mover_of<Length, Dense>(worker, number);
    store(single, along_lines<Tile, Length>(number));
  };
  // The compiler would keep every index of the load alive for the store, and spill them.
  deal<Tile, Tile::kLines * Length>(store_one, thread_index() + worker.block.arguments.table.zero);
}

/// Loads through shared memory, so that a warp reads neighbouring points even if a line has few threads.
template <class Loader, bool Dense>
struct CoalescedLoad {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    const auto place = [](Seat seat) { return Tile::place(seat.line, seat.thread); };
    collect(worker, load_rows<Loader, Tile::kLength, Dense>(worker, place));
  }
};

/// The same for stores. One that reads other points of the tile has a `finish`, which is given them all.
template <class Storer, bool Dense, bool Once = false>
struct CoalescedStore {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    const auto* shared = publish(worker);
    // Within the generic lambda, NVRTC would report a missing `finish` as an error.
    constexpr bool kFinishes =
        requires(typename Worker::template With<OnePoint> single) { Storer::finish(single, shared); };
    store_rows<Tile::kOutputs, Dense, Once>(worker, [&](auto& single, Seat seat) {
      single.points[0] = shared[Tile::place(seat.line, seat.thread)];
      if constexpr (kFinishes) {
        Storer::finish(single, shared);
      } else {
        Storer::apply(single);
      }
    });
  }
};

}  // namespace texfft::detail
