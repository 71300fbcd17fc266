#pragma once

#include <variant>
#include <vector>

#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/split.hpp>

/// What one sharer does in a call, in order, as plain data. A SlabWorker runs such lists, and the scaling model times
/// them. The lists of all sharers have the same kinds of stage in the same places.
namespace texfft::detail::multi {

/// A sharer's arrays: its shares of the call's two, and its scratch.
enum class Slab { input, output, first, second, third };
inline constexpr std::size_t kSlabs = 5;

/// A place in a slab, and the distance between the runs that start there, in bytes.
struct Spot {
  Slab slab = Slab::input;
  Index offset = 0;
  Index pitch = 0;
};

/// `height` runs of `width` bytes that one sharer gives to another, or to itself. It is never empty.
struct Transfer {
  std::size_t from = 0;
  std::size_t to = 0;
  Spot source;
  Spot target;
  Index width = 0;
  Index height = 1;

  [[nodiscard]] Index bytes() const { return width * height; }
  [[nodiscard]] bool has_gaps(const Spot& end) const { return height > 1 && end.pitch != width; }
};

/// The middle of a long transform, on some columns of a matrix of `height` x `width` points, which lie densely.
/// It multiplies point (row, column) by exp(-2 pi j row column / (height width)), or its conjugate in an inverse, and
/// stores a dense block of (columns, rows) for each of `takers`, one after another.
struct Transpose {
  Precision precision = Precision::f32;
  Index height = 0;
  Index width = 0;
  Range columns;
  std::vector<Range> takers;  ///< of rows
};

enum class Pass { rows, columns, transpose };
inline constexpr std::size_t kPasses = 3;

/// Local work on `bytes`, which may be none.
struct Compute {
  Pass pass = Pass::rows;
  std::variant<Problem, Transpose, Piece> work;
  Spot from;
  Spot to;
  Index bytes = 0;
};

/// Sends off what the stages before it have written, and goes on at once. Between two sharers, transfers match in the
/// order listed.
struct Start {
  std::size_t number = 0;  ///< among the call's starts
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;  ///< from the others
};

/// Holds back the stages after it until all that the first `starts` send and receive has arrived.
struct Wait {
  std::size_t starts = 0;
};

using Stage = std::variant<Compute, Start, Wait>;
using Stages = std::vector<Stage>;

inline std::vector<const Start*> starts_in(const Stages& stages) {
  std::vector<const Start*> starts;
  for (const Stage& stage : stages) {
    if (const auto* start = std::get_if<Start>(&stage)) starts.push_back(start);
  }
  return starts;
}

}  // namespace texfft::detail::multi
