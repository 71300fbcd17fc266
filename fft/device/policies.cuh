#pragma once

// The policies of complex transforms.

#include <texfft/fft/device/pass.cuh>

namespace texfft::detail {

template <class Where, class Axis, Cache Use>
struct Load {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto axis = Axis::template of<typename Worker::Point, Where>(worker);
    worker.each([&](auto& point, int i) { point = axis.template load<Use>(Where::position(worker, i)); });
  }

  /// Asks L2 for the thread's first point.
  template <class Worker>
  static TEXFFT_DEVICE void request(const Worker& worker) {
    Axis::template of<typename Worker::Point, Where>(worker).request(Where::position(worker, 0).value());
  }
};

template <class Where, class Axis, Cache Use>
struct Store {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    if (!worker.live) return;
    // In place, the compiler would keep every address of the load alive for the store, and spill them.
    const auto axis = Axis::template of<typename Worker::Point, Where>(worker, worker.block.arguments.table.zero);
    worker.each_in_order([&](auto point, int i) { axis.template store<Use>(Where::position(worker, i), point); });
  }
};

/// The pass's butterflies. Earlier passes give each line the outer index that `Where` says.
/// The last transform of a pass moves the threads to the seats in which they store.
template <class Where, class PassTwiddling, bool Last>
struct Transform {
  template <class Worker>
  static TEXFFT_DEVICE auto apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    constexpr bool kMoves = Last && Tile::kIn != Tile::kOut;
    typename Worker::template With<typename Tile::Output> after(
        worker.block, worker.share, kMoves ? Tile::seat(Tile::kOut, thread_index()) : worker.seat);
    const OuterSeat in = {worker.seat, Where::line_position(worker)};
    const OuterSeat out = {after.seat, Where::line_position(after)};
    if constexpr (Tile::kRaderRun == 0) {
      block_fft<Tile, PassTwiddling>(worker.points, after.points, worker.block.twiddles, worker.block.exchange, in,
                                     out);
    } else {
      const auto outer_of = [&](int line) {
        return Where::line_position(Worker(worker.block, worker.share, {0, line}));
      };
      PassTwiddling::Rader::template transform<PassTwiddling>(worker.points, after.points, worker.block, in, out,
                                                              outer_of);
    }
    worker.block.twiddles.again();
    return after;
  }
};

/// Comes between two transforms, so that the second starts from the points that the first leaves each thread.
struct TurnBack {
  template <class Worker>
  static TEXFFT_DEVICE auto apply(Worker& worker) {
    using Back = typename Worker::Tile::Back;
    typename Worker::template With<typename Back::Input, Back> next(worker.block, worker.share, worker.seat);
#pragma unroll
    for (int i = 0; i < Worker::kPoints; ++i) next.points[i] = worker.points[i];
    return next;
  }
};

/// Comes before the store of a launch that is small enough to feel each wait for a twiddle.
struct FinishLastRun {
  static TEXFFT_DEVICE void apply(auto& worker) { worker.compute_before_branching(worker.points[0].re); }
};

/// Multiplies by a table. Points beyond its end are zeros, or will not be stored.
template <class Where, class Axis>
struct Multiply {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const auto table = Axis::template of<typename Worker::Point, Where>(worker);
    worker.each([&](auto& point, int i) {
      const Position at = Where::position(worker, i);
      if (table.may_hold(at)) point = point * table.template load<Cache::reused>(at);
    });
  }
};

/// An inverse transform is a forward one between two conjugations.
struct Conjugate {
  static TEXFFT_DEVICE void apply(auto& worker) {
    worker.each([](auto& point, int /*i*/) { point.im = -point.im; });
  }
};

/// Conjugates the input if the call asks for it, so that one kernel serves both directions.
struct Orient {
  static TEXFFT_DEVICE void apply(auto& worker) {
    worker.each([&](auto& point, int /*i*/) { point.im *= worker.factors().input_im; });
  }
};

/// Scales the output, and conjugates it if the call asks for it.
struct Scale {
  static TEXFFT_DEVICE void apply(auto& worker) {
    worker.each([&](auto& point, int /*i*/) {
      point = {point.re * worker.factors().output_re, point.im * worker.factors().output_im};
    });
  }
};

}  // namespace texfft::detail
