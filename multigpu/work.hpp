#pragma once

#include <functional>
#include <optional>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/graph/graph.hpp>
#include <texfft/multigpu/stages.hpp>

/// Transforms and convolutions as one thing: work that can be done a piece at a time.
namespace texfft::detail::multi {

/// Work on one device, which borrows its workspace.
struct Task {
  std::size_t workspace_bytes = 0;
  std::function<void(Direction, const void* input, void* output, Stream, WorkspaceView)> run;
};

/// How a job's two arrays are cut, in its usual direction. A convolution's kind is `complex`.
struct Cuts {
  Cut input;
  Cut output;
  Kind kind = Kind::complex;

  /// For a call in that direction, if the job has it.
  [[nodiscard]] Cuts in(Direction direction) const;
};

struct Work : Cuts {
  std::optional<Halo> halo;
  /// Whether each row has a filter of its own. Otherwise one task serves all pieces of a size.
  bool tasks_differ = false;
  std::function<Task(const Piece&, const Options&)> make_task;
};

Task transform_task(const Problem& problem, const Options& options);

/// The device in `options` is resolved. The twiddles come from two tables in double precision, each about as long as
/// the square root of the length, whatever `options.twiddles` says.
Task transpose_task(const Transpose& transpose, const Options& options);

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
