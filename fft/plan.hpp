#pragma once

#include <texfft/fft/problem.hpp>
#include <texfft/fft/runtime/job.hpp>

namespace texfft {

/// A transform made ready to run. It is immutable, and makes the promises of a `Job`. An input that is not the output
/// is left intact, unless the problem says otherwise.
class Plan : public detail::Job {
 public:
  explicit Plan(const Problem& problem, const Options& options = {});

  void forward(InputPointer input, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const;
  void inverse(InputPointer input, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const;

  /// The same plan, whose calls give these arguments to its hooks.
  [[nodiscard]] Plan with(const HookArguments& arguments) const { return with_hook_arguments(*this, arguments); }

  [[nodiscard]] const Problem& problem() const { return *problem_; }

 private:
  std::shared_ptr<const Problem> problem_;
};

}  // namespace texfft
