#include <texfft/cli/io/frames.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::cli {
namespace {

/// Each of the `rows` rows of `left`, followed by that of `right`.
Array side_by_side(const Array& left, Array right, Index rows) {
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
Array cut(const Array& stretch, Index width, const Frames& frames, Index count) {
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

}  // namespace

Index Frames::count() const { return length > size ? 1 + detail::ceil_div(length - size, hop) : length > 0 ? 1 : 0; }

Array FrameReader::next(Index count) {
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

}  // namespace texfft::cli
