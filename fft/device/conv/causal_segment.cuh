#pragma once

// How a causal convolution reads and writes the user's arrays. Conversions, gates, the skip term and the twist of
// fft/device/conv/policies.cuh all happen here.

#include <texfft/fft/device/conv/causal_arguments.cuh>
#include <texfft/fft/device/conv/samples.cuh>

namespace texfft::detail {

template <int Format, class Real, class... Narrower>
struct NumberIn : NumberIn<Format - 1, Narrower...> {};
template <class Real, class... Narrower>
struct NumberIn<0, Real, Narrower...> {
  using Type = Real;
};

/// A causal convolution whose segments are `Points` complex points. With two `Parts` a segment holds twice as many
/// samples; with one, a whole row fits its real parts. `Formats` has an `ElementFormat` for each `CausalArray`.
template <int Points, int Parts, int... Formats>
struct Causal {
  static constexpr int kPoints = Points;
  static constexpr int kParts = Parts;

  static TEXFFT_HOST_DEVICE constexpr int format(CausalArray array) {
    constexpr int kFormats[] = {Formats...};
    return kFormats[static_cast<int>(array)];
  }
  static TEXFFT_HOST_DEVICE constexpr bool has(CausalArray array) { return format(array) != kAbsent; }

  template <CausalArray Array, class Real>
  using Number = typename NumberIn<format(Array), Real, Float16, BFloat16, Int8, Int16>::Type;

  /// Of the segment at `offset` in a dense array of all segments, for `MultiplyByFilter`.
  Index spectrum_offset;

  TEXFFT_DEVICE Causal(const CausalArguments& arguments, Index offset)
      : spectrum_offset(Index{arguments.channel_segments.quotient(number_at(offset))} * Points) {}

  static TEXFFT_DEVICE unsigned number_at(Index offset) {
    return static_cast<unsigned>(static_cast<unsigned long>(offset) / Points);
  }
};

TEXFFT_HOST_DEVICE constexpr bool is_filter(CausalArray array) {
  return array == CausalArray::filter || array == CausalArray::filter_gradient;
}

/// A thread's share of one segment of `Array`, and of the arrays that go with that. Its points lie at `position`,
/// and then evenly through the segment.
template <class Causal, CausalArray Array, class Worker>
class Segment {
  using enum CausalArray;
  using Real = typename Worker::Real;
  using Point = typename Worker::Point;
  static constexpr int kDistance = Causal::kPoints / Worker::kPoints;
  /// A filter's transform and its gradient's divide by the number of points, which is exact.
  static constexpr Real kScale = is_filter(Array) ? Real{1} / Causal::kPoints : 1;

 public:
  /// `number` counts the segments of the channel. A filter has one.
  TEXFFT_DEVICE Segment(const CausalArguments& arguments, unsigned channel, unsigned number, int position)
      : arguments_(arguments), channel_(channel), batch_(number), position_(position) {
    Index start = 0;
    int begin = 0;
    int end = is_filter(Array) ? arguments.taps : static_cast<int>(arguments.length);
    if constexpr (!is_filter(Array) && Causal::kParts == 2) {
      // Only what is convolved reaches beyond its own samples. The signal of a backward pass is not.
      constexpr bool kOverlaps = Array == (Causal::has(output) ? signal : output_gradient);
      start = Index{arguments.row_segments.take(batch_)} * arguments.step - arguments.lead;
      begin = kOverlaps ? static_cast<int>(greater(-start, 0)) : arguments.lead;
      end =
          static_cast<int>(lesser(arguments.length - start, kOverlaps ? 2 * Causal::kPoints : begin + arguments.step));
    }
    first_ = start + position;
#pragma unroll
    for (int part = 0; part < Causal::kParts; ++part) {
      const int own = position + part * Causal::kPoints;
      kept_[part] = points_before(end - own) & ~points_before(begin - own);
    }
  }

  TEXFFT_DEVICE void load(Worker& worker) const {
    Values values;
    read<Array>(values);
    if constexpr (Array == signal) multiply<pre_gate>(values);
    if constexpr (Array == output_gradient) multiply<post_gate>(values);
    if constexpr (Array == filter && Causal::has(skip)) {
      if (position_ == 0) values[0][0] += row<skip>().template load<Cache::reused>();
    }
    each_with_twist(worker, [&](Point& point, int i, Point twist) {
      if constexpr (Causal::kParts == 1) {
        point = twist * values[i][0];
      } else {
        point = twist * Point{values[i][0], values[i][1]};
      }
    });
  }

  /// The worker holds the conjugate of the twisted result.
  TEXFFT_DEVICE void store(Worker& worker) const {
    Values values;
    each_with_twist(worker, [&](Point point, int i, Point twist) {
      const Point product = point * twist;
      values[i][Causal::kParts - 1] = -product.im;
      values[i][0] = product.re;
    });
    if constexpr (Array == output) multiply<post_gate>(values);
    if constexpr (Array == signal_gradient && Causal::has(pre_gate_gradient)) {
      Values gated;
      each_sample([&](int i, int part) { gated[i][part] = values[i][part]; });
      multiply<signal>(gated);
      write<pre_gate_gradient>(gated);
    }
    if constexpr (Array == signal_gradient && Causal::has(Array)) multiply<pre_gate>(values);
    if constexpr (Array == filter_gradient && Causal::has(skip_gradient)) {
      if (position_ == 0) row<skip_gradient>().template store<Cache::ordinary>(values[0][0]);
    }
    if constexpr (Causal::has(Array)) write<Array>(values);
  }

  /// Asks L2 for the thread's first point.
  TEXFFT_DEVICE void request() const {
#pragma unroll
    for (int part = 0; part < Causal::kParts; ++part) {
      if (!is_kept(0, part)) continue;
      (row<Array>() + ahead(0, part)).request();
      constexpr CausalArray kGate = Array == signal ? pre_gate : post_gate;
      if constexpr (Array != filter && Causal::has(kGate)) (row<kGate>() + ahead(0, part)).request();
    }
  }

 private:
  using Values = Real[Worker::kPoints][Causal::kParts];

  /// A bit for each of the thread's points that lies less than `samples` beyond its first.
  static TEXFFT_DEVICE unsigned points_before(int samples) {
    const auto within = static_cast<unsigned>(clamped(samples, 0, Causal::kPoints));
    return static_cast<unsigned>((1UL << ceil_div(within, kDistance)) - 1);
  }

  [[nodiscard]] TEXFFT_DEVICE bool is_kept(int i, int part) const { return (kept_[part] >> i & 1) != 0; }
  static TEXFFT_DEVICE int ahead(int i, int part) { return i * kDistance + part * Causal::kPoints; }

  template <CausalArray Of>
  [[nodiscard]] TEXFFT_DEVICE auto row() const {
    using Element = Accessor<Slot::input, Real, typename Causal::template Number<Of, Real>>;
    const CausalRows& rows = arguments_.rows[static_cast<int>(Of)];
    const Element array = {static_cast<typename Element::Moved*>(rows.address)};
    return (array + (batch_ * rows.batch_stride + channel_ * rows.channel_stride + first_)).pin();
  }

  static TEXFFT_DEVICE void each_sample(auto action) {
#pragma unroll
    for (int i = 0; i < Worker::kPoints; ++i) {
#pragma unroll
      for (int part = 0; part < Causal::kParts; ++part) action(i, part);
    }
  }

  template <CausalArray From>
  TEXFFT_DEVICE void read(Values& values) const {
    const auto from = row<From>();
    each_sample([&](int i, int part) {
      values[i][part] = is_kept(i, part) ? (from + ahead(i, part)).template load<Cache::reused>() : 0;
    });
  }

  template <CausalArray By>
  TEXFFT_DEVICE void multiply(Values& values) const {
    if constexpr (Causal::has(By)) {
      Values factors;
      read<By>(factors);
      each_sample([&](int i, int part) { values[i][part] *= factors[i][part]; });
    }
  }

  template <CausalArray To>
  TEXFFT_DEVICE void write(const Values& values) const {
    const auto to = row<To>();
    each_sample([&](int i, int part) {
      if (is_kept(i, part)) (to + ahead(i, part)).template store<Cache::streaming>(values[i][part]);
    });
  }

  /// Calls `action(point, i, twist)`. The twist of point n is exp(j pi n / 2 Points).
  TEXFFT_DEVICE void each_with_twist(Worker& worker, auto action) const {
    constexpr int kStages = ceil_log2(Causal::kPoints);
    const Point first = conjugate(worker.block.twiddles.template at<kStages>(kStages + 1, position_)) * kScale;
    worker.each([&](Point& point, int i) {
      action(point, i, i == 0 ? first : first * conjugate(fixed_root<Real, 4 * Worker::kPoints>(i)));
    });
  }

  const CausalArguments& arguments_;
  unsigned channel_;
  unsigned batch_;
  int position_;
  Index first_;                    ///< the thread's first sample in the row
  unsigned kept_[Causal::kParts];  ///< bit i says whether this part of point i lies within the segment and the row
};

}  // namespace texfft::detail
