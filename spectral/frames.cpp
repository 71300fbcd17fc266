#include <texfft/core/text.hpp>
#include <texfft/spectral/graph_of.hpp>

namespace texfft::detail {

FramedSignals::FramedSignals(const Frames& frames, bool centred) {
  if (frames.batch < 0 || frames.samples < 0) {
    throw InvalidArgument(
        concat("there are ", frames.batch, " signals of ", frames.samples, " samples, but neither may be negative"));
  }
  if (frames.length < 1 || frames.hop < 1 || std::max(frames.length, frames.hop) > kMaxLength / 2) {
    throw InvalidArgument(concat("a frame's length is ", frames.length, " and its hop ", frames.hop,
                                 ", but both must be 1 to 2^", kMaxStages - 1));
  }
  const auto length = static_cast<int>(frames.length);
  signals = operand_of("signal", frames.type, {frames.batch, frames.samples}, frames.strides);
  window = operand_of("window", {frames.type.precision, Domain::real}, {frames.length});
  framing = {.samples = frames.samples,
             .length = length,
             .hop = static_cast<int>(frames.hop),
             .margin = centred ? length / 2 : 0};
  text = concat("frames of ", frames.length, " every ", frames.hop, ", in ", frames.batch, " ", name_of(frames.type),
                " signals of ", frames.samples);
}

void FramedSignals::count_frames() {
  const Index spare = framing.samples + 2 * Index{framing.margin} - framing.length;
  if (spare < 0 || framing.samples == 0) {
    throw InvalidArgument(
        concat("a signal of ", framing.samples, " samples is shorter than a frame of ", framing.length));
  }
  framing.frames = spare / framing.hop + 1;
}

node::Transform transform_of_frames(Kind kind, Index length, Direction direction, double scale) {
  return {kind, {2}, {length}, direction, {scale, scale}};
}

}  // namespace texfft::detail
