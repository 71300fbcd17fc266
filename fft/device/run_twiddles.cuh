#pragma once

#include <texfft/fft/device/butterfly.cuh>
#include <texfft/lut/device/root_table.cuh>

namespace texfft::detail {

/// What the twiddles of a pass depend on. Earlier passes have done `Outer` points of its axis, and its own part of the
/// table of roots starts at entry `Roots`. `FetchEach` is `Fetch::each`.
///
/// A line may hold a whole tile of several axes, slowest first, all powers of two. `AxisStarts` is then the sum of the
/// points done at which a new axis starts, and from there the twiddles ignore those points. Runs thus straddle the
/// axes, which saves an exchange, and the result has its axes in reverse order.
///
/// A tile with a large prime names its `Rader`.
template <int Outer, int Roots, bool FetchEach, unsigned AxisStarts = 0, class RaderType = void>
struct Twiddling {
  using Rader = RaderType;
  static constexpr int kOuter = Outer;
  static constexpr int kRoots = Roots;
  static constexpr bool kFetchEach = FetchEach;

  /// How many of `done` points belong to earlier axes.
  static TEXFFT_HOST_DEVICE constexpr int axis_start(int done) {
    int start = 1;
    for (int points = 2; points <= done; points *= 2) start = (AxisStarts & points) != 0 ? points : start;
    return start;
  }

  /// How many stages of a binary run, after `done` points, come before any whose twiddles are constants.
  static TEXFFT_HOST_DEVICE constexpr int varying_stages(int done, int radix) {
    int stages = 0;
    while (1 << stages < radix && (Outer > 1 || axis_start(done << stages) < done)) ++stages;
    return stages;
  }
};

/// The two factors of each stage's first twiddle: see RunTwiddles.
template <class Real, int Stages>
struct KeptTwiddles {
  Complex<Real> outer[Stages], inner[Stages];
};
template <class Real>
struct KeptTwiddles<Real, 0> {};

/// The twiddles of one butterfly of a run, when `Done` points of the pass's `Length` came before it.
///
/// Take the run's stage of prime P, with `Span` points of the run done, and write w(k / n) for exp(-2 j pi k / n) and
/// M for Done Span P. Input r of position p needs
///
///     w(r outer / (Outer M))  w(r (inner + p Done) / M),
///
/// and the second factor is also w(r inner / M) w(r p / (Span P)), whose last part is a constant. A thread either
/// fetches each second factor, or those of p = 0 and turns them by the constants.
///
/// A source with `lookup_run` gives the first factor for all the run's stages at once, and so the second for p = 0.
template <class Real, class PassTwiddling, int Length, int Done, int Radix, class Twiddles>
class RunTwiddles {
 public:
  TEXFFT_DEVICE RunTwiddles(const Twiddles& twiddles, int inner, int outer)
      : twiddles_(twiddles), inner_(inner), outer_(outer) {
    if constexpr (kKeptStages > 0 && PassTwiddling::kOuter > 1) {
      constexpr int kBits = ceil_log2(PassTwiddling::kOuter);
      twiddles.template run<kBits>(kBits + ceil_log2(Done), outer, kept_.outer);
    }
    if constexpr (kKeptStages > 0 && Done > 1) {
      constexpr int kStart = ceil_log2(PassTwiddling::axis_start(Done));
      constexpr int kBits = ceil_log2(Done) - kStart;
      twiddles.template run<kBits>(kBits, inner >> kStart, kept_.inner);
    }
  }

  /// The first stages of an axis have constant twiddles.
  template <int Span>
  static constexpr bool kFixed = PassTwiddling::kOuter == 1 && PassTwiddling::axis_start(Done * Span) >= Done;

  /// How many of the run's points belong to earlier axes, and so do not count in a position.
  template <int Span>
  static constexpr int kIgnored = greater(PassTwiddling::axis_start(Done * Span) / Done, 1);

  /// Fills w[p][r] for 0 < r < Prime.
  template <int Span, int Positions, int Prime>
  TEXFFT_DEVICE void of_stage(Complex<Real> (&w)[Positions][Prime]) const {
    constexpr int kOrder = Span / kIgnored<Span> * Prime;
    constexpr bool kEach = PassTwiddling::kFetchEach && Done > 1;
#pragma unroll
    for (int r = 1; r < Prime; ++r) {
      if constexpr (kFixed<Span>) {
#pragma unroll
        for (int p = 0; p < Positions; ++p) w[p][r] = fixed_root<Real, kOrder>(p * r);
      } else {
        const Complex<Real> outer_part = from_outer<Span, Prime>(r);
        // A product of two powers is cheaper than two fetches and their product.
        const bool multiplied = PassTwiddling::kOuter > 1 && Done > 1 && !kEach && !is_power_of_two(r);
        w[0][r] = multiplied ? w[0][r & (r - 1)] * w[0][r & -r] : whole<Span, Prime, Done>(0, r, outer_part);
#pragma unroll
        for (int p = 1; p < Positions; ++p) {
          w[p][r] = kEach ? whole<Span, Prime, Done * Positions>(p, r, outer_part) : turned<kOrder>(w[0][r], p * r);
        }
      }
    }
  }

  /// Input `r` of a prime radix, times its twiddle.
  [[nodiscard]] TEXFFT_DEVICE Complex<Real> applied_to(Complex<Real> input, int r) const {
    if constexpr (kFixed<1>) return input;
    return input * whole<1, Radix, Done>(0, r, from_outer<1, Radix>(r));
  }

 private:
  static constexpr int kKeptStages = PassTwiddling::kRoots == kBinaryRoots && Twiddles::template kHasRuns<Real>
                                         ? PassTwiddling::varying_stages(Done, Radix)
                                         : 0;

  template <int Span, int Prime>
  [[nodiscard]] TEXFFT_DEVICE Complex<Real> from_outer(int r) const {
    constexpr Index kDone = Index{PassTwiddling::kOuter} * Done * Span;
    if constexpr (PassTwiddling::kOuter == 1) {
      return {1, 0};
    } else if constexpr (kKeptStages > 0) {
      return kept_.outer[ceil_log2(Span)];
    } else if constexpr (PassTwiddling::kRoots == kBinaryRoots) {
      constexpr int kStage = ceil_log2(kDone);
      return twiddles_.template at<ceil_log2(PassTwiddling::kOuter)>(kStage, outer_);
    } else {
      constexpr int kEntries = row_entries(PassTwiddling::kOuter);
      constexpr int kFirst = PassTwiddling::kRoots + Length + outer_rows(Done * Span) * kEntries;
      return twiddles_.template root<Real, (PassTwiddling::kOuter > kTwiddleColumns)>(
          kFirst + (r - 1) * kEntries, outer_, r, kDone * Prime, PassTwiddling::kOuter);
    }
  }

  /// Both factors, where inner + p Done < Bound.
  template <int Span, int Prime, int Bound>
  [[nodiscard]] TEXFFT_DEVICE Complex<Real> whole(int p, int r, Complex<Real> outer_part) const {
    Complex<Real> w;
    if constexpr (Done == 1) {
      return outer_part;
    } else if constexpr (kKeptStages > 0 && Bound == Done) {
      w = kept_.inner[ceil_log2(Span)];
    } else if constexpr (PassTwiddling::kRoots == kBinaryRoots) {
      constexpr int kStart = ceil_log2(PassTwiddling::axis_start(Done * Span));
      constexpr int kStage = ceil_log2(Done * Span) - kStart;
      w = twiddles_.template at<ceil_log2(Bound)>(kStage, (inner_ >> kStart) + p * (Done >> kStart));
    } else {
      w = twiddles_.template root<Real, false>(PassTwiddling::kRoots + r * Done * Span, inner_ + p * Done, r,
                                               Done * Span * Prime, Done * Span);
    }
    return PassTwiddling::kOuter > 1 ? w * outer_part : w;
  }

  const Twiddles& twiddles_;
  int inner_;
  int outer_;
  KeptTwiddles<Real, kKeptStages> kept_;
};

}  // namespace texfft::detail
