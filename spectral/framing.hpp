#pragma once

// What the jobs on frames share. Their one step sees an array of shape (signal, run of frames, position).

#include <functional>

#include <texfft/fft/arrays.hpp>
#include <texfft/fft/executor.hpp>
#include <texfft/spectral/frames.hpp>

namespace texfft::detail {

/// The signals as an array of shape (batch, samples). Makes the checks of `frames`, and throws InvalidArgument.
View signals_of(const Frames& frames, Place place);

/// With no frames yet.
Framing framing_of(const Frames& frames, bool centred);

/// How many whole frames the signal holds between its margins. Throws InvalidArgument if none.
Index whole_frames(const Framing& framing);

/// The signals as `runs` frames each, `run_frames` hops apart.
View frames_in(const View& signals, const Framing& framing, Index runs);

/// The transform of every line of `from`, to `to`.
Steps transform_of_frames(Kind kind, Index length, const View& from, const View& to, Precision precision,
                          const Options& options);

/// The steps for so many runs of each signal, with the `run_frames` of that framing.
using RunSteps = std::function<Steps(const Framing&, Index runs)>;

/// An engine whose lines each take a run of `frames` in turn, with just enough runs to fill the GPU. It sets
/// `framing.run_frames`. Null on the CPU, and where a block cannot hold a line or most turns would be repeats.
std::unique_ptr<Engine> engine_in_turns(const RunSteps& steps, Index frames, Framing& framing, const Options& options);

/// Lays arrays end to end in a workspace.
class Regions {
 public:
  /// Returns the region's offset.
  Index add(Index bytes);
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  static void* at(const Call& call, Index offset) { return static_cast<std::byte*>(call.workspace) + offset; }

 private:
  Index bytes_ = 0;
};

/// "frames of 1024 every 256, in 64 float32 signals of 480000"
std::string text_of(const Frames& frames);

}  // namespace texfft::detail
