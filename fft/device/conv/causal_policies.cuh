#pragma once

// The policies of a causal convolution and of its backward pass. To the passes, the segments of all channels look like
// one dense array, and so do the filters.

#include <texfft/fft/device/conv/causal_segment.cuh>
#include <texfft/fft/device/conv/policies.cuh>
#include <texfft/fft/device/policies.cuh>

namespace texfft::detail {

/// The loads and stores of one of the user's arrays.
template <CausalArray Array>
struct SegmentsOf {
  template <class Where, class Causal, class Worker>
  static TEXFFT_DEVICE auto segment(const Worker& worker) {
    const CausalArguments& arguments = worker.block.arguments;
    unsigned channel = Causal::number_at(Where::offset(worker));
    const unsigned number = is_filter(Array) ? 0 : arguments.channel_segments.take(channel);
    return Segment<Causal, Array, Worker>(arguments, channel, number, Where::position(worker, 0).value());
  }

  template <class Where, class Causal, Cache>
  struct Load {
    static TEXFFT_DEVICE void apply(auto& worker) { segment<Where, Causal>(worker).load(worker); }
    static TEXFFT_DEVICE void request(const auto& worker) { segment<Where, Causal>(worker).request(); }
  };

  template <class Where, class Causal, Cache>
  struct Store {
    static TEXFFT_DEVICE void apply(auto& worker) {
      if (worker.live) segment<Where, Causal>(worker).store(worker);
    }
  };
};

/// In place of the load or the store of a pass that has none.
template <class Where, class Causal, Cache>
struct NoTransfer {
  static TEXFFT_DEVICE void apply(auto& /*worker*/) {}
};

/// Takes the segments of one slice of a channel in turn. A line is a whole segment, or one row of a segment whose
/// columns earlier launches have transformed.
///
/// A thread enters with its part of the filter's spectrum K. With G the spectrum of a segment of the output's gradient
/// and V that of the signal, the signal's gradient has the spectrum G conj(K), and the filter's is the sum of
/// G conj(V). The thread leaves with the conjugate of that sum. Forward, it only stores the inverse of V K.
///
/// Each thread keeps its own points of K and of the sum in shared memory, after the exchange. It adds the segments in
/// their order, so the sum has the same bits on every run.
template <class Where, class Causal>
class SegmentsInTurn {
  using enum CausalArray;
  static constexpr bool kForward = Causal::has(output);
  static constexpr bool kConvolves = kForward || Causal::has(signal_gradient) || Causal::has(pre_gate_gradient);
  static constexpr bool kSums = Causal::has(filter_gradient) || Causal::has(skip_gradient);
  static constexpr CausalArray kConvolved = kForward ? signal : output_gradient;

 public:
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    using Point = typename Worker::Point;
    using Forward = Transform<Where, Twiddling<Causal::kPoints / Tile::kLength, kBinaryRoots, false>, false>;
    using Back = Transform<Where, Twiddling<1, kBinaryRoots, false>, false>;
    constexpr int kExchanged = Tile::kLines * Tile::shape().pitch();
    Point* const spectrum = reinterpret_cast<Point*>(worker.block.exchange.memory) + kExchanged + thread_index();
    Point* const sum = spectrum + (kConvolves ? Tile::kLines * Tile::kLength : 0);
    worker.each([&](Point point, int i) {
      if constexpr (kConvolves) spectrum[i * Tile::kThreads] = kForward ? conjugate(point) : point;
      if constexpr (kSums) sum[i * Tile::kThreads] = {};
    });

    const CausalArguments& arguments = worker.block.arguments;
    unsigned channel = Causal::number_at(Where::offset(worker));
    const unsigned first = arguments.slices.take(channel) * arguments.turns;
    const unsigned last = arguments.channel_segments.divisor - 1;
#pragma unroll 1
    for (int turn = 0; turn < arguments.turns; ++turn) {
      // The lines of a block share its barriers, so one whose slice has ended repeats its last segment.
      const bool exists = first + turn <= last;
      const Line line = {channel, lesser(first + turn, last)};
      Worker convolved = worker;
      Worker summed = worker;
      line.template load<kConvolved>(convolved);
      if constexpr (kSums) line.template load<signal>(summed);
      if (turn + 1 < arguments.turns && line.number < last) Line{channel, line.number + 1}.request(worker);

      auto transformed = Forward::apply(convolved);
      Conjugate::apply(transformed);
      if constexpr (kSums) {
        Forward::apply(summed).each([&](Point point, int i) {
          if (exists) sum[i * Tile::kThreads] = sum[i * Tile::kThreads] + transformed.points[i] * point;
        });
      }
      if constexpr (kConvolves) {
        transformed.each([&](Point& point, int i) { point = point * spectrum[i * Tile::kThreads]; });
        auto result = Back::apply(transformed);
        if (exists && worker.live) line.store(result);
      }
    }
    if constexpr (kSums) worker.each([&](Point& point, int i) { point = sum[i * Tile::kThreads]; });
  }

 private:
  /// The worker's line in segment `number` of a channel.
  struct Line {
    unsigned channel;
    unsigned number;

    template <class Worker>
    static constexpr bool kWhole = Worker::Tile::kLength == Causal::kPoints;

    template <CausalArray Array, class Worker>
    [[nodiscard]] TEXFFT_DEVICE auto segment(const Worker& worker, int position) const {
      return Segment<Causal, Array, Worker>(worker.block.arguments, channel, number, position);
    }

    /// The result overwrites the rows that are convolved.
    template <CausalArray Array, class Worker>
    [[nodiscard]] TEXFFT_DEVICE auto row(const Worker& worker, int position) const {
      const CausalArguments& arguments = worker.block.arguments;
      const Index start = Index{channel * arguments.channel_segments.divisor + number} * Causal::kPoints;
      constexpr Slot kSlot = Array == kConvolved ? Slot::scratch : Slot::spectra;
      const Index within = (Where::offset(worker) & (Causal::kPoints - 1)) + position;
      return Accessor<kSlot, typename Worker::Point>::at(arguments, start + within);
    }

    template <CausalArray Array, class Worker>
    TEXFFT_DEVICE void load(Worker& worker) const {
      if constexpr (kWhole<Worker>) {
        segment<Array>(worker, worker.seat.thread).load(worker);
      } else {
        const auto from = row<Array>(worker, worker.seat.thread);
        worker.each(
            [&](auto& point, int i) { point = (from + worker.position(i).ahead).template load<Cache::ordinary>(); });
      }
    }

    template <class Worker>
    TEXFFT_DEVICE void store(Worker& worker) const {
      if constexpr (kWhole<Worker>) {
        segment<(kForward ? output : signal_gradient)>(worker, worker.seat.thread).store(worker);
      } else {
        const auto to = row<kConvolved>(worker, worker.seat.thread);
        worker.each([&](auto point, int i) { (to + worker.position(i).ahead).template store<Cache::ordinary>(point); });
      }
    }

    /// Asks L2 for the line, of which each thread takes an equal stretch.
    template <class Worker>
    TEXFFT_DEVICE void request(const Worker& worker) const {
      const int position = worker.seat.thread * Worker::kPoints;
      if constexpr (kWhole<Worker>) {
        segment<kConvolved>(worker, position).request();
        if constexpr (kSums) segment<signal>(worker, position).request();
      } else {
        row<kConvolved>(worker, position).request();
        if constexpr (kSums) row<signal>(worker, position).request();
      }
    }
  };
};

/// Adds the sums that the slices of a channel have left, in their order.
template <class Where, class Causal, Cache>
struct LoadSumOfSlices {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    const CausalArguments& arguments = worker.block.arguments;
    const Index start = Where::offset(worker) + Index{Causal::number_at(Where::offset(worker))} *
                                                    (arguments.slices.divisor - 1) * Causal::kPoints;
    auto slice = Axis<Slot::staging, Fixed<1>>::at<typename Worker::Point>(arguments, start);
    for (unsigned left = arguments.slices.divisor; left > 0; --left, slice.start = slice.start + Causal::kPoints) {
      worker.each([&](auto& point, int i) {
        point = point + slice.template load<Cache::ordinary>(Where::position(worker, i));
      });
    }
  }
};

}  // namespace texfft::detail
