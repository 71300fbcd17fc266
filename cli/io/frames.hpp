#pragma once

#include <texfft/cli/io/files.hpp>

namespace texfft::cli {

/// An input of `rows` runs of `length` elements, each cut into frames of `size` that start `hop` apart. Frames overlap
/// or touch, and zeros fill what the last one lacks.
struct Frames {
  Index rows = 1;
  Index length = 0;
  Index size = 0;
  Index hop = 0;

  /// How many frames it takes to hold every element of a run.
  [[nodiscard]] Index count() const;
  /// From the start of a frame to the end of the last of `frames` in a row.
  [[nodiscard]] Index span(Index frames) const { return frames > 0 ? (frames - 1) * hop + size : 0; }
};

/// Reads frames in order. It keeps what the next ones share with the last, since a compressed recording cannot go back.
class FrameReader {
 public:
  /// The runs of `frames` are those of the input from `first_row` on. Only a .npy file can leave any out.
  FrameReader(InputFile& input, const Frames& frames, Index first_row)
      : input_(input), frames_(frames), offset_(first_row * frames.length), shared_({0}, input.type()) {}

  /// The next `count` frames of every run, in the order (rows, count, size).
  Array next(Index count);

 private:
  InputFile& input_;
  Frames frames_;
  Index offset_;     ///< of the first run
  Index start_ = 0;  ///< of the next frame
  Index end_ = 0;    ///< of what has been read
  Array shared_;     ///< the elements between those two, of every run
};

}  // namespace texfft::cli
