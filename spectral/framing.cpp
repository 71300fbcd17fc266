#include <texfft/spectral/framing.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/gpu_engine.hpp>
#include <texfft/fft/planner/planner.hpp>
#include <texfft/fft/planner/rules.hpp>
#include <texfft/fft/step_list.hpp>

namespace texfft::detail {
namespace {

/// A longer sum would lose accuracy.
constexpr Index kMostRunFrames = 128;

/// How many lines of a launch the GPU holds at once.
Index resident_lines(const Launch& launch, const Limits& limits) {
  constexpr Index kReservedBytes = 1024;  // of each block's shared memory
  const Index blocks = limits.shared_bytes_per_multiprocessor / (launch.grid.shared_bytes + kReservedBytes);
  return std::clamp<Index>(blocks, 1, launch.method.residents) * limits.multiprocessors *
         launch.legs[0].passes[0].tile.lines;
}

}  // namespace

View signals_of(const Frames& frames, Place place) {
  if (frames.batch < 0 || frames.samples < 0) {
    throw InvalidArgument(
        concat("there are ", frames.batch, " signals of ", frames.samples, " samples, but neither may be negative"));
  }
  if (frames.length < 1 || frames.hop < 1 || std::max(frames.length, frames.hop) > kMaxLength / 2) {
    throw InvalidArgument(concat("a frame's length is ", frames.length, " and its hop ", frames.hop,
                                 ", but both must be 1 to 2^", kMaxStages - 1));
  }
  return view_of(place, {frames.batch, frames.samples}, frames.strides, "signal");
}

Framing framing_of(const Frames& frames, bool centred) {
  const auto length = static_cast<int>(frames.length);
  return {.samples = frames.samples,
          .length = length,
          .hop = static_cast<int>(frames.hop),
          .margin = centred ? length / 2 : 0};
}

Index whole_frames(const Framing& framing) {
  const Index spare = framing.samples + 2 * Index{framing.margin} - framing.length;
  if (spare < 0 || framing.samples == 0) {
    throw InvalidArgument(
        concat("a signal of ", framing.samples, " samples is shorter than a frame of ", framing.length));
  }
  return spare / framing.hop + 1;
}

View frames_in(const View& signals, const Framing& framing, Index runs) {
  const Index stride = signals.strides[1];
  const Shape shape = {signals.shape[0], runs, framing.length};
  element_count(shape, "array of frames");
  return {signals.place,
          shape,
          {signals.strides[0], stride * framing.hop * framing.run_frames, stride},
          -framing.margin * stride};
}

Steps transform_of_frames(Kind kind, Index length, const View& from, const View& to, Precision precision,
                          const Options& options) {
  StepList list(from, precision, false, radices_for(options));
  list.add(kind, 2, length, to);
  return list.finish(to);
}

std::unique_ptr<Engine> engine_in_turns(const RunSteps& steps, Index frames, Framing& framing, const Options& options) {
  if (!options.device.is_gpu()) return nullptr;
  // The method is chosen for all the work, as if each frame had a line.
  const Steps apart = steps(framing, frames);
  const Target target = target_for(apart.precision, options);
  if (2 * apart.steps[0].algorithm.transformed > Rules{target}.largest_tile()) return nullptr;
  const Expected<Schedule> trial = schedule_of(apart.steps, target);
  if (!trial) return nullptr;

  const Index batch = apart.steps[0].to.shape[0];
  const Index lines = resident_lines(trial->launches[0], target.limits);
  const Index longest = std::max(kMostRunFrames, 8 * Index{framing.lead});
  const Index waves = ceil_div(batch * ceil_div(frames, longest), lines);
  const Index run_frames = ceil_div(frames, waves * lines / batch);
  if (framing.lead > 2 * run_frames) return nullptr;

  framing.run_frames = static_cast<int>(run_frames);
  const Steps in_turns = steps(framing, ceil_div(frames, run_frames));
  const auto planner = [&](const Target& chosen) {
    const Expected<Schedule> schedule = schedule_by(in_turns.steps, method_of(*trial), chosen);
    return schedule ? *schedule : plan_transform(in_turns, chosen);
  };
  return std::make_unique<GpuEngine>(in_turns, planner, target, options);
}

Index Regions::add(Index bytes) {
  constexpr Index kAlignment = 256;
  return std::exchange(bytes_, bytes_ + round_up(bytes, kAlignment));
}

std::string text_of(const Frames& frames) {
  return concat("frames of ", frames.length, " every ", frames.hop, ", in ", frames.batch, " ", name_of(frames.type),
                " signals of ", frames.samples);
}

}  // namespace texfft::detail
