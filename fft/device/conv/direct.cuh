#pragma once

#include <texfft/fft/device/conv/line.cuh>

namespace texfft::detail {

/// A thread's `Run` outputs along the axis `Along` of the arguments, which has `Taps`. Of all `Axes`, those are
/// convolved that have a bit in `Convolved`. `Input` and `Output` are each a `Line`, and `Before` is as in its `read`.
/// With `Zeros` the border is known, which spares the registers of the others.
template <class Sample, class Input, class Output, int Run, int Before, int Taps, int Along, int Axes, int Convolved,
          bool Zeros>
class DirectRun {
 public:
  TEXFFT_DEVICE DirectRun(const DirectArguments& arguments, unsigned number) : arguments_(arguments) {
    Index signal = 0;
    Index output = 0;
    const auto* taps = static_cast<const Sample*>(arguments.multiplier) + arguments.first_tap;
#pragma unroll
    for (int i = 0; i < Axes; ++i) {
      const DirectAxis& axis = arguments.axes[i];
      at_[i] = i + 1 == Axes ? number : axis.threads.take(number);
      if (i != Along) output += at_[i] * axis.output_stride;
      if (is_convolved(i)) continue;
      signal += at_[i] * axis.signal_stride;
      taps += at_[i] * axis.filter_stride;
    }
    const DirectAxis& along = arguments.axes[Along];
    const Output line = {arguments.output, output, along.output, static_cast<int>(along.output_stride), &arguments};
    at_[Along] = line.template first_of_run<Run>(at_[Along]);
    add<0>(signal, taps);
    line.write(sums_, at_[Along]);
  }

 private:
  static TEXFFT_HOST_DEVICE constexpr bool is_convolved(int axis) { return (Convolved >> axis & 1) != 0; }

  [[nodiscard]] TEXFFT_DEVICE Border border() const { return Zeros ? Border::zero : arguments_.border; }

  /// Adds a window for each combination of taps along the other axes, from `Axis` on.
  template <int Axis>
  TEXFFT_DEVICE void add(Index signal, const Sample* taps) {
    const DirectAxis& axis = arguments_.axes[Axis == Axes ? Along : Axis];
    if constexpr (Axis == Axes) {
      Sample factors[Taps];
#pragma unroll
      for (int j = 0; j < Taps; ++j, taps += axis.filter_stride) factors[j] = load_read_only(taps);
      const Input line = {arguments_.signal, signal, axis.signal, static_cast<int>(axis.signal_stride), &arguments_};
      const Index begin = at_[Along] + axis.shift - (Taps - 1);
      Sample window[Run + Taps - 1];
      line.template read<Before, Run>(window, begin + Before, border());
      add_products(sums_, factors, window);
    } else if constexpr (Axis == Along || !is_convolved(Axis)) {
      add<Axis + 1>(signal, taps);
    } else {
#pragma unroll 1
      for (int j = 0; j < axis.taps; ++j, taps += axis.filter_stride) {
        const Index position = fold(border(), at_[Axis] + axis.shift - j, axis.signal);
        if (position >= 0) add<Axis + 1>(signal + position * axis.signal_stride, taps);
      }
    }
  }

  const DirectArguments& arguments_;
  Index at_[Axes];
  Sample sums_[Run] = {};
};

template <class Run, int Residents>
TEXFFT_KERNEL(kDirectThreads, Residents)
direct_sum(const DirectArguments arguments) {
  const unsigned number = block_index() * kDirectThreads + thread_index();
  if (number < arguments.threads) Run(arguments, number);
}

}  // namespace texfft::detail
