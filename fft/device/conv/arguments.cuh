#pragma once

// A convolution's sizes reach its kernels at run time, so one kernel serves every signal, mode, border and anchor.

#include <texfft/fft/device/conv/border.cuh>
#include <texfft/fft/device/port_arguments.cuh>

namespace texfft::detail {

/// Overlap-save along one axis. Position p of tile t holds sample `origin + t step + p`, and from p = `lead` on it
/// yields output `t step + p - lead`.
struct TiledAxis {
  FastDivisor tiles;
  int step;
  int lead;
  Index origin;
  Index signal;
  Index output;
  // In 32 bits, an address is one instruction.
  int signal_stride;
  int output_stride;
};

struct BatchAxis {
  FastDivisor extent;
  Index signal_stride;
  Index output_stride;
  Index spectrum_stride;
};

inline constexpr int kMostConvolvedAxes = 3;
inline constexpr int kMostBatchAxes = 8;

struct ConvArguments : PortArguments {
  TiledAxis axes[kMostConvolvedAxes];  ///< slowest first
  BatchAxis batch[kMostBatchAxes];     ///< those of the signal, then those of a bank of filters; each fastest first
  Border border;
};

}  // namespace texfft::detail
