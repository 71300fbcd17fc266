#pragma once

#include <vector>

#include <texfft/fft/runtime/job.hpp>
#include <texfft/spectral/frames.hpp>

namespace texfft {

/// What is fitted to each segment and subtracted, before the window.
enum class Detrend { none, constant, linear };

enum class Scaling { density, spectrum };

/// The arguments of scipy.signal.welch. A frame is its segment: `length` is `nperseg`, and `hop` is `nperseg` less
/// `noverlap`.
struct WelchProblem {
  Frames frames;
  /// `length` values. None means the periodic Hann window.
  std::vector<double> window;
  /// `nfft`, to which each segment is padded with zeros. 0 means `length`.
  Index transform_length = 0;
  Detrend detrend = Detrend::constant;
  /// A real signal keeps the first half of the bins, and doubles those that stand for two. A complex one keeps all.
  bool one_sided = true;
  Scaling scaling = Scaling::density;
  double sample_rate = 1;
  /// Without it the output has shape (batch, segments, bins), and holds each segment's periodogram.
  bool averaged = true;
};

/// Welch's estimate of a power spectrum: dense reals of shape (batch, bins). Every call gives the same bits.
class Welch : public detail::Job {
 public:
  using Job::output_shape;

  explicit Welch(const WelchProblem& problem, const Options& options = {});

  void execute(InputPointer signal, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const {
    run({signal, output}, stream, workspace);
  }
};

}  // namespace texfft
