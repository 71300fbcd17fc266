#pragma once

#include <texfft/fft/runtime/job.hpp>
#include <texfft/spectral/frames.hpp>

namespace texfft {

/// What continues a signal by `length / 2` samples at each end, so that frame t is centred on sample t hop. The names
/// are those of `torch.stft`'s `pad_mode`.
enum class Centring { none, reflect, constant, replicate, circular };

struct StftProblem {
  Frames frames;
  Centring centring = Centring::reflect;
  /// A real signal keeps `length / 2 + 1` bins. A complex one always keeps all.
  bool one_sided = true;
  double scale = 1;
  /// Above 0, the output holds reals: the magnitude of each scaled bin, to this power.
  double power = 0;
  ElementFormat output_format = ElementFormat::native;
};

/// The short-time Fourier transform. Its output is dense, of shape (batch, frames, bins).
class Stft : public detail::Job {
 public:
  using Job::output_shape;

  explicit Stft(const StftProblem& problem, const Options& options = {});

  /// `window` holds `length` reals on the device.
  void execute(InputPointer signal, InputPointer window, OutputPointer output, Stream stream = nullptr,
               WorkspaceView workspace = {}) const {
    run({signal, output, window}, stream, workspace);
  }
};

struct IstftProblem {
  /// The signals to make. They are cut, or continued with zeros, to `samples`. `hop` is at most `length`.
  Frames frames;
  Index count = 0;  ///< of the frames in each spectrum
  /// The first `length / 2` samples are dropped.
  bool centred = true;
  /// Multiplies the result, which without it undoes an `Stft` of scale 1.
  double scale = 1;
  /// The spectrum is complex, of shape (batch, count, bins). A real signal reads `length / 2 + 1` bins of each frame.
  ElementFormat spectrum_format = ElementFormat::native;
  /// One for each of those axes. None means dense.
  Shape spectrum_strides;
};

/// The inverse of an `Stft`: it adds the windowed frames, and divides by the sum of the squared windows. A sample at
/// which that sum is 0 becomes 0. The output has shape (batch, samples).
class Istft : public detail::Job {
 public:
  using Job::output_shape;

  explicit Istft(const IstftProblem& problem, const Options& options = {});

  /// `window` holds `length` reals on the device.
  void execute(InputPointer spectrum, InputPointer window, OutputPointer signal, Stream stream = nullptr,
               WorkspaceView workspace = {}) const {
    run({spectrum, signal, window}, stream, workspace);
  }
};

}  // namespace texfft
