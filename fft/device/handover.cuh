#pragma once

// Two passes of one leg meet in shared memory. The receiving block keeps point j of its line c at j Pitch + c.

#include <texfft/fft/device/pass.cuh>

namespace texfft::detail {

/// Sends each point to the block of the cluster that takes it next; `Blocks` is 1 without a cluster.
///
/// Numbering lines within the cluster, point j of line n becomes point `Points(n)` of line `Lines(n) + j LineStep`. The
/// next pass has tiles `Next`, whose places take those lines in the order `NextOrder`.
template <int Blocks, class Lines, class Points, int LineStep, class Next, class NextOrder, int Pitch>
struct Send {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Point = typename Worker::Point;
    Exchange& exchange = worker.block.exchange;
    if constexpr (Blocks == 1) {
      scatter(worker, exchange.claim<Point>(), [](Point* to, int /*rank*/, Point point) { *to = point; });
      block_barrier();
    } else {
      auto* mbarrier = reinterpret_cast<Mbarrier*>(shared_memory());
      const int round = worker.block.handovers++;
      if (round == 0 && thread_index() == 0) init_mbarrier(mbarrier);
      cluster_barrier();  // every block has started, and has read its own exchange
      exchange.in_use = false;
      scatter(worker, exchange.claim<Point>(),
              [&](Point* to, int rank, Point point) { cluster_store(to, mbarrier, rank, point); });
      await_stores(mbarrier, round, lines_received() * Next::kLength * sizeof(Point));
    }
  }

 private:
  static TEXFFT_DEVICE int first_place(int lines) { return static_cast<int>(block_index() % Blocks) * lines; }

  static TEXFFT_DEVICE int lines_received() {
    if constexpr (!NextOrder::kPadded) return Next::kLines;
    const int first = first_place(Next::kLines);
    return NextOrder::live_among(first + Next::kLines) - NextOrder::live_among(first);
  }

  template <class Worker>
  static TEXFFT_DEVICE void scatter(Worker& worker, typename Worker::Point* shared, auto store) {
    constexpr bool kNoCarry = Worker::Tile::kUniform && is_power_of_two(LineStep) && is_power_of_two(Next::kLines);
    if (worker.seat.spare || (Worker::Lines::kPadded && !worker.live)) return;
    const Arguments& arguments = worker.block.arguments;
    const unsigned line = first_place(Worker::Tile::kLines) + worker.seat.line;
    const auto first = static_cast<unsigned>(Lines::of(arguments, line));
    auto* row = shared + static_cast<int>(Points::of(arguments, line)) * Pitch;
    worker.each([&](auto point, int i) {
      const Position at = worker.position(i);
      const TilePlace to = NextOrder::template place<Blocks, Next::kLines, kNoCarry>(
          arguments, {first + at.first * LineStep, static_cast<unsigned>(at.ahead * LineStep)});
      store(row + to.line, static_cast<int>(to.tile), point);
    });
  }
};

template <int Pitch>
struct Receive {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto* from = reinterpret_cast<const typename Worker::Point*>(worker.block.exchange.memory) +
                       worker.seat.thread * Pitch + worker.seat.line;
    worker.each([&](auto& point, int i) { point = from[worker.position(i).ahead * Pitch]; });
  }
};

}  // namespace texfft::detail
