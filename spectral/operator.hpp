#pragma once

#include <texfft/fft/problem.hpp>
#include <texfft/fft/runtime/job.hpp>

namespace texfft {

/// What a `SpectralOperator` does to the unscaled spectrum: a multiplication, a hook, or the one and then the other.
struct SpectralOperation {
  /// Of a dense array in the problem's precision. As in NumPy, it is aligned at the last axis and broadcast against the
  /// spectrum, whose first axis is the batch. None means no multiplier.
  Shape multiplier;
  Domain multiplier_domain = Domain::real;
  /// `on_spectrum` is called once for each element of the spectrum.
  Hook hook;
};

/// Transforms, operates on the spectrum, and transforms back: `ifftn(fftn(x) * m)` or `irfftn(rfftn(x) * m)`.
class SpectralOperator : public detail::Job {
 public:
  using Job::output_shape;

  /// `problem` is the transform there, of kind `complex` or `real_to_complex`. All that it says of the output holds for
  /// the result, which has the transform's lengths and is real if the kind is. Any norm but `none` divides the result
  /// by the number of points. In place, the input and the output have the same strides, with no padding.
  SpectralOperator(const Problem& problem, const SpectralOperation& operation, const Options& options = {});

  /// `multiplier` is ignored if the operation has none.
  void execute(InputPointer input, InputPointer multiplier, OutputPointer output, Stream stream = nullptr,
               WorkspaceView workspace = {}) const {
    run({input, output, multiplier}, stream, workspace);
  }

  /// The same operator, whose calls give these arguments to its hooks.
  [[nodiscard]] SpectralOperator with(const HookArguments& arguments) const {
    return with_hook_arguments(*this, arguments);
  }
};

}  // namespace texfft
