#pragma once

// Two passes of one leg meet in shared memory. The receiving block keeps point j of its lane c at j Pitch + c.

#include <texfft/fft/device/pass.cuh>

namespace texfft::detail {

/// Sends each point to the block of the cluster that takes it next; `Blocks` is 1 without a cluster.
///
/// Numbering lines within the cluster, point j of line n becomes point `Points(n)` of line `Lines(n) + j LineStep`.
/// All extents are powers of two, so the parts of that sum have no bit in common. The next pass seats `NextLines` lines
/// in a block, in the order `NextOrder`.
template <int Blocks, class Lines, class Points, int LineStep, class NextOrder, int NextLines, int Pitch>
struct Send {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Point = typename Worker::Point;
    Exchange& exchange = worker.block.exchange;
    if constexpr (Blocks == 1) {
      scatter(worker, exchange.claim<Point>(), [](Point* to, int /*rank*/, Point point) { *to = point; });
      block_barrier();
    } else {
      auto* inbox = reinterpret_cast<Inbox*>(shared_memory());
      const int round = worker.block.handovers++;
      if (round == 0 && thread_index() == 0) open_inbox(inbox);
      cluster_barrier();  // every block has started, and has read its own exchange
      exchange.in_use = false;
      scatter(worker, exchange.claim<Point>(),
              [&](Point* to, int rank, Point point) { cluster_store(to, inbox, rank, point); });
      await_stores(inbox, round, Worker::Tile::kElements * sizeof(Point));
    }
  }

 private:
  template <class Worker>
  static TEXFFT_DEVICE void scatter(Worker& worker, typename Worker::Point* shared, auto store) {
    using Tile = typename Worker::Tile;
    const unsigned line = block_index() % Blocks * Tile::kLines + worker.seat.lane;
    const auto first = static_cast<unsigned>(Lines::of(line) + worker.seat.thread * LineStep);
    auto* row = shared + static_cast<int>(Points::of(line)) * Pitch;
    worker.each([&](auto point, int i) {
      const LineSum to = NextOrder::number({first, static_cast<unsigned>(i * Tile::kLineThreads * LineStep)});
      store(row + to.first % NextLines + to.ahead % NextLines,
            static_cast<int>(to.first / NextLines + to.ahead / NextLines), point);
    });
  }
};

template <int Pitch>
struct Receive {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto* from = reinterpret_cast<const typename Worker::Point*>(worker.block.exchange.memory) +
                       worker.seat.thread * Pitch + worker.seat.lane;
    worker.each([&](auto& point, int i) { point = from[i * Worker::Tile::kLineThreads * Pitch]; });
  }
};

}  // namespace texfft::detail
