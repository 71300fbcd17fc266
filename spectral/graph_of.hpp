#pragma once

#include <texfft/fft/graph/graph.hpp>
#include <texfft/spectral/operator.hpp>
#include <texfft/spectral/stft.hpp>
#include <texfft/spectral/welch.hpp>

/// The operands of each graph are its input, its output, and any multiplier or window. Throws InvalidArgument.
namespace texfft::detail {

Graph graph_of(const Problem& problem, const SpectralOperation& operation);
Graph graph_of(const StftProblem& problem);
Graph graph_of(const IstftProblem& problem);
Graph graph_of(const WelchProblem& problem);

/// What the jobs on frames share.
struct FramedSignals {
  /// With `centred`, a margin of half a frame continues each signal at both ends.
  FramedSignals(const Frames& frames, bool centred);

  /// Sets the framing to as many whole frames as a signal holds between its margins.
  void count_frames();

  Operand signals;  ///< of shape (batch, samples)
  Operand window;
  Framing framing;
  std::string text;  ///< "frames of 1024 every 256, in 64 float32 signals of 480000"
};

/// Along the last axis of frames.
node::Transform transform_of_frames(Kind kind, Index length, Direction direction, double scale);

}  // namespace texfft::detail
