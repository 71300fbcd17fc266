#pragma once

#include <functional>
#include <optional>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/graph/graph.hpp>
#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/split.hpp>

/// Transforms and convolutions as one thing: work that can be done a piece at a time.
namespace texfft::detail::multi {

/// Work on one device, which borrows its workspace.
struct Task {
  std::size_t workspace_bytes = 0;
  std::function<void(Direction, const void* input, void* output, Stream, WorkspaceView)> run;
};

struct Work {
  Cut input;
  Cut output;
  std::optional<Halo> halo;
  /// Whether each row has a filter of its own. Otherwise one task serves all pieces of a size.
  bool tasks_differ = false;
  std::function<Task(const Piece&, const Options&)> make_task;
};

Task transform_task(const Problem& problem, const Options& options);

/// The same transform, with the axes before the first transformed one merged into the batch. Throws Unsupported
/// unless it is plain and its arrays are dense.
Problem as_rows(const Problem& problem);

inline Direction usual_direction(Kind kind) {
  return kind == Kind::complex_to_real ? Direction::inverse : Direction::forward;
}

/// Cut into rows.
Work transform_work(const Problem& problem);

/// Cut into rows, unless they are fewer than `sharers` or longer than `longest_row` bytes and stretches of the first
/// convolved axis divide it more finely. It keeps a copy of the filter, which may be anywhere.
Work convolution_work(const Convolution& convolution, InputPointer filter, Index sharers, Index longest_row);

}  // namespace texfft::detail::multi
