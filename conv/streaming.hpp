#pragma once

#include <memory>

#include <texfft/conv/convolver.hpp>

namespace texfft {

/// Convolves a signal that arrives piece by piece along its last axis. Laid end to end, the outputs of every `push` and
/// of `finish` are what one Convolver would give for the whole signal, up to rounding.
///
/// Pieces and outputs live on the convolver's device, and are dense: (rows..., samples) in, (rows..., count) out. Use
/// one object from one thread and one stream at a time.
class StreamingConvolver {
 public:
  /// Only the last axis may be convolved. The signal's extent along it says how many samples to convolve at once:
  /// pieces may have any length, but a shorter one costs as much. `circular` and `wrap` throw Unsupported.
  StreamingConvolver(const Convolution& convolution, InputPointer filter, const Options& options = {});
  StreamingConvolver(StreamingConvolver&& other) noexcept = default;
  StreamingConvolver& operator=(StreamingConvolver&& other) noexcept = default;

  /// How many outputs a row would get if `samples` were pushed now; fewer than samples + taps.
  [[nodiscard]] Index push_count(Index samples) const;
  /// Takes the next `samples` of each row, and writes and returns `push_count(samples)` outputs. On a GPU it only
  /// enqueues work, except once near the signal's start if the boundary is not `zero`.
  Index push(InputPointer piece, Index samples, OutputPointer output, Stream stream = nullptr);

  /// How many outputs a row would get if the signal ended now; fewer than 2 taps.
  [[nodiscard]] Index finish_count() const;
  /// Ends the signal, and writes and returns `finish_count()` outputs. It waits for the stream's earlier work. The
  /// next `push` starts a new signal.
  Index finish(OutputPointer output, Stream stream = nullptr);

  [[nodiscard]] Device device() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace texfft
