#pragma once

// Frames as the lines of a step, whose arrays have the shape (signal, run of frames, position). Where frames are
// summed, each line takes a run of them in turn, with just enough runs to fill the GPU: see fft/device/frames.cuh.

#include <texfft/fft/planner/routine.hpp>

namespace texfft::detail {

/// A section of steps, before it is known how its lines take their frames.
struct Draft {
  Section section;
  TransformRequest request;
  bool linear_trend = false;
};

/// Signals of shape (signal, sample) as `runs` frames each, `run_frames` hops apart.
View frames_in(const View& signals, const Framing& framing, Index runs);

// These two give the draft its runs and its schedule. They return false where a block cannot hold a line, or most turns
// would be repeats.

/// For a draft that reads frames and stores reals: it then stores the sum of each run. If its window is aligned to two
/// reals, a line also finds its frame's mean itself.
bool sum_in_runs(Draft& draft, bool aligned_window, Radices radices, const Target& target);

/// For a draft whose output is signals: it then windows its frames, and adds them there.
bool add_in_runs(Draft& draft, Radices radices, const Target& target);

}  // namespace texfft::detail
