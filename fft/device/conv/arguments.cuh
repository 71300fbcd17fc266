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

inline constexpr int kDirectThreads = 256;
/// Of one load or store.
inline constexpr int kWidestBytes = 16;

/// As `ConvAxis`, with the number of threads along it.
struct DirectAxis {
  FastDivisor threads;
  int taps;
  int shift;
  Index signal;
  Index output;
  Index signal_stride;
  Index filter_stride;
  Index output_stride;
};

/// The filter is the `multiplier`.
struct DirectArguments : PortValues {
  void* signal;
  void* output;
  DirectAxis axes[kMostConvolvedAxes + kMostBatchAxes];  ///< fastest first
  Index first_tap;
  unsigned threads;
  Border border;
};

}  // namespace texfft::detail
