#pragma once

// The small loops around a transform, for the host and the kernels alike. Each has a `run` for one index, and
// adds in a fixed order. `Number` and `Parts` say how the signal is stored.

#include <texfft/core/device/exact_sum.cuh>
#include <texfft/core/device/narrow.cuh>
#include <texfft/fft/device/port_arguments.cuh>

namespace texfft::detail {

inline constexpr int kSweepThreads = 256;

/// `taps` that are wrapped round `length` elements of the result, which lie `pitch` apart.
struct WrappedAxis {
  Index taps = 1;
  Index stride = 0;
  Index shift = 0;
  Index length = 1;
  Index pitch = 1;
};

struct SweepArguments {
  const void* from = nullptr;
  void* to = nullptr;
  Framing framing;
  Index signal_stride = 0;
  Index sample_stride = 1;
  int lanes = 1;  ///< that share a frame's moments
  bool fits_slope = false;

  // Of `SumRows`.
  Index rows = 1;
  Index group_rows = 1;
  Index bins = 1;
  const void* weights = nullptr;  ///< if there are any, they repeat along the result
  Index weight_count = 1;

  // Of `WrapTaps`.
  WrappedAxis wrapped[3];  ///< slowest first
  int wrapped_axes = 0;
  Index first_tap = 0;
  bool conjugates = false;
};

/// The sums of x[j], and of x[j] times j's distance from the middle of its frame.
struct Moments {
  Complex<double> zeroth;
  Complex<double> first;
};

/// For lane l of a frame, the moments of the samples j = l mod `lanes`.
template <class Real, class Number, int Parts>
struct SumMoments {
  static TEXFFT_HOST_DEVICE void run(const SweepArguments& arguments, Index index) {
    const Framing& framing = arguments.framing;
    const Index frame = index / arguments.lanes;
    const Index start = frame / framing.frames * arguments.signal_stride +
                        frame % framing.frames * framing.hop * arguments.sample_stride;
    const auto lane = static_cast<int>(index % arguments.lanes);
    double from_middle = lane - (framing.length - 1) / 2.0;
    Moments sums = {};
    for (int j = lane; j < framing.length; j += arguments.lanes, from_middle += arguments.lanes) {
      const Number* parts = static_cast<const Number*>(arguments.from) + (start + j * arguments.sample_stride) * Parts;
      const Complex<double> x = {converted<Real>(parts[0]), Parts == 2 ? converted<Real>(parts[Parts - 1]) : 0};
      sums = {sums.zeroth + x, sums.first + x * from_middle};
    }
    static_cast<Moments*>(arguments.to)[index] = sums;
  }
};

/// A frame's least-squares line, from its lanes' moments.
template <class Real, class Number, int Parts>
struct FitTrend {
  static TEXFFT_HOST_DEVICE void run(const SweepArguments& arguments, Index index) {
    const auto* moments = static_cast<const Moments*>(arguments.from) + index * arguments.lanes;
    Moments sums = {};
    for (int lane = 0; lane < arguments.lanes; ++lane) {
      sums = {sums.zeroth + moments[lane].zeroth, sums.first + moments[lane].first};
    }
    const double n = arguments.framing.length;
    const Complex<double> middle = {sums.zeroth.re / n, sums.zeroth.im / n};
    const Complex<double> slope = sums.first * (n > 1 && arguments.fits_slope ? 12 / (n * (n * n - 1)) : 0);

    // Adding and subtracting this rounds to 2^-20 or so of the line's largest value, which leaves a single's last
    // digits for the half in a distance from the middle.
    const Complex<double> large = (absolute(middle) + absolute(slope) * (n / 2)) * (Trend<Real>::kSplit ? 0x1p33 : 0);
    const StraightLine<Real> coarse = {converted<Complex<Real>>((middle + large) - large),
                                       converted<Complex<Real>>((slope + large) - large)};
    const StraightLine<Real> fine = {converted<Complex<Real>>(middle - converted<Complex<double>>(coarse.middle)),
                                     converted<Complex<Real>>(slope - converted<Complex<double>>(coarse.slope))};
    static_cast<Trend<Real>*>(arguments.to)[index] = {coarse, fine};
  }

 private:
  static TEXFFT_HOST_DEVICE Complex<double> absolute(Complex<double> z) {
    return {z.re < 0 ? -z.re : z.re, z.im < 0 ? -z.im : z.im};
  }
};

/// From reals of shape (batch, rows, bins) to (batch, groups, bins): the weighted sum of each group of rows.
template <class Real, class Number, int Parts>
struct SumRows {
  static TEXFFT_HOST_DEVICE void run(const SweepArguments& arguments, Index index) {
    const Index groups = greater(ceil_div(arguments.rows, arguments.group_rows), 1);
    const Index bin = index % arguments.bins;
    const Index group = index / arguments.bins;
    const Index first = group % groups * arguments.group_rows;
    const Index count = lesser(arguments.group_rows, arguments.rows - first);
    const Real* column =
        static_cast<const Real*>(arguments.from) + (group / groups * arguments.rows + first) * arguments.bins + bin;
    Real sum = 0;
#pragma unroll 16
    for (Index row = 0; row < count; ++row) sum += column[row * arguments.bins];
    if (arguments.weights != nullptr)
      sum *= static_cast<const Real*>(arguments.weights)[index % arguments.weight_count];
    static_cast<Real*>(arguments.to)[index] = sum;
  }
};

/// Calls `action(frame, position)` for each frame over a sample.
TEXFFT_HOST_DEVICE void for_each_frame_over(const Framing& framing, Index sample, const auto& action) {
  const Index padded = sample + framing.margin;
  const Index first = padded < framing.length ? 0 : (padded - framing.length) / framing.hop + 1;
  for (Index frame = first; frame < framing.frames && frame * framing.hop <= padded; ++frame) {
    action(frame, padded - frame * framing.hop);
  }
}

/// `Framing::weights`: 1 over the sum of the squared windows, or 0 where that is 0.
template <class Real, class Number, int Parts>
struct WeighSamples {
  static TEXFFT_HOST_DEVICE void run(const SweepArguments& arguments, Index sample) {
    const auto* window = static_cast<const Real*>(arguments.framing.window);
    Real sum = 0;
    for_each_frame_over(arguments.framing, sample, [&](Index /*frame*/, Index j) { sum += window[j] * window[j]; });
    static_cast<Real*>(arguments.to)[sample] = sum > 0 ? 1 / sum : 0;
  }
};

/// From dense frames to the signals, where no block could add them.
template <class Real, class Number, int Parts>
struct AddFrames {
  static TEXFFT_HOST_DEVICE void run(const SweepArguments& arguments, Index index) {
    const Framing& framing = arguments.framing;
    const Index signal = index / framing.samples;
    const Index sample = index % framing.samples;
    Real sums[Parts] = {};
    for_each_frame_over(framing, sample, [&](Index frame, Index j) {
      const Index element = (signal * framing.frames + frame) * framing.length + j;
      for (int part = 0; part < Parts; ++part)
        sums[part] += static_cast<const Real*>(arguments.from)[element * Parts + part];
    });
    const Real weight = static_cast<const Real*>(framing.weights)[sample];
    Number* parts = static_cast<Number*>(arguments.to) +
                    (signal * arguments.signal_stride + sample * arguments.sample_stride) * Parts;
    for (int part = 0; part < Parts; ++part) parts[part] = converted<Number>(sums[part] * weight);
  }
};

/// See `node::Taps`.
template <class Real, class Number, int Parts>
struct WrapTaps {
  static TEXFFT_HOST_DEVICE void run(const SweepArguments& arguments, Index index) {
    const auto& [planes, rows, columns] = arguments.wrapped;
    Index filter = index;  // becomes the place of the filter's first element
    Index first[3] = {};
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      if (i >= arguments.wrapped_axes) break;
      const WrappedAxis& axis = arguments.wrapped[i];
      first[i] = (index / axis.pitch + axis.shift) % axis.length;
      filter = filter / axis.pitch / axis.length * axis.taps * axis.pitch + filter % axis.pitch;
    }
    ExactSum sums[Parts];
    for (Index z = first[0]; z < planes.taps; z += planes.length) {
      for (Index y = first[1]; y < rows.taps; y += rows.length) {
        for (Index x = first[2]; x < columns.taps; x += columns.length) {
          const Index tap = filter + arguments.first_tap + z * planes.stride + y * rows.stride + x * columns.stride;
          for (int part = 0; part < Parts; ++part)
            sums[part].add(converted<Real>(static_cast<const Number*>(arguments.from)[tap * Parts + part]));
        }
      }
    }
    for (int part = 0; part < Parts; ++part) {
      const auto sum = static_cast<Real>(sums[part].total());
      static_cast<Real*>(arguments.to)[index * Parts + part] = part == 1 && arguments.conjugates ? -sum : sum;
    }
  }
};

}  // namespace texfft::detail
