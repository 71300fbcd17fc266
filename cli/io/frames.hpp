#pragma once

#include <algorithm>

#include <texfft/cli/io/files.hpp>
#include <texfft/core/integers.hpp>

namespace texfft::cli {

/// An input of `rows` runs of `length` elements, each cut into frames of `size` that start `hop` apart. Frames overlap
/// or touch, and zeros fill what the last one lacks.
struct Frames {
  Index rows = 1;
  Index length = 0;
  Index size = 0;
  Index hop = 0;

  /// How many frames it takes to hold every element of a run.
  [[nodiscard]] Index count() const {
    return length > size ? 1 + detail::ceil_div(length - size, hop) : length > 0 ? 1 : 0;
  }

  /// From the start of a frame to the end of the last of `frames` in a row.
  [[nodiscard]] Index span(Index frames) const { return frames > 0 ? (frames - 1) * hop + size : 0; }
};

/// Each of the `rows` rows of `left`, followed by that of `right`.
inline Array side_by_side(const Array& left, Array right, Index rows) {
  if (left.size() == 0) return right;
  Array both({left.size() + right.size()}, left.type());
  char* next = both.data();
  for (Index row = 0; row < rows; ++row) {
    for (const Array* part : {&left, static_cast<const Array*>(&right)}) {
      const Index bytes = part->bytes() / rows;
      next = std::copy_n(part->data() + row * bytes, bytes, next);
    }
  }
  return both;
}

/// `count` frames from each row of `stretch`, which has `width` elements.
inline Array cut(const Array& stretch, Index width, const Frames& frames, Index count) {
  Array result({frames.rows, count, frames.size}, stretch.type());
  const auto element = static_cast<Index>(stretch.type().bytes());
  char* next = result.data();
  for (Index row = 0; row < frames.rows; ++row) {
    for (Index start = 0; start < count * frames.hop; start += frames.hop) {
      const Index held = std::min(frames.size, width - start);
      next = std::copy_n(stretch.data() + (row * width + start) * element, held * element, next);
      next = std::fill_n(next, (frames.size - held) * element, 0);
    }
  }
  return result;
}

/// Reads frames in order. It keeps what the next ones share with the last, since a compressed recording cannot go back.
class FrameReader {
 public:
  /// The runs of `frames` are those of the input from `first_row` on. Only a .npy file can leave any out.
  FrameReader(InputFile& input, const Frames& frames, Index first_row)
      : input_(input), frames_(frames), offset_(first_row * frames.length), shared_({0}, input.type()) {}

  /// The next `count` frames of every run, in the order (rows, count, size).
  Array next(Index count) {
    const Index end = std::min(frames_.length, start_ + frames_.span(count));
    const Index width = end - start_;
    const Share fresh = {frames_.rows, frames_.length, 1, offset_ + end_, end - end_};
    Array stretch = side_by_side(shared_, input_.read(fresh, input_.type()), frames_.rows);

    const Index passed = std::min(count * frames_.hop, width);
    shared_ = share_of(stretch, 0, {frames_.rows, width, 1, passed, width - passed});
    start_ += passed;
    end_ = end;
    if (width == count * frames_.size) return stretch;
    return cut(stretch, width, frames_, count);
  }

 private:
  InputFile& input_;
  Frames frames_;
  Index offset_;     ///< of the first run
  Index start_ = 0;  ///< of the next frame
  Index end_ = 0;    ///< of what has been read
  Array shared_;     ///< the elements between those two, of every run
};

}  // namespace texfft::cli
