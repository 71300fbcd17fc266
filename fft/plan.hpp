#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/problem.hpp>

namespace texfft {

class Plan;

namespace detail {
class Executor;
const Executor& executor_of(const Plan& plan);
}  // namespace detail

/// A transform made ready to run. It is immutable, and copies share it.
///
/// Arrays live on the plan's device. On a GPU a call only enqueues work: it neither allocates nor waits, and can be
/// captured in a CUDA graph that the plan outlives. Any number of threads and streams may call at once. An input that
/// is not the output is left intact.
class Plan {
 public:
  explicit Plan(const Problem& problem, const Options& options = {});

  /// `workspace`, when given, is used in place of the plan's own, so that the call waits for no other.
  void forward(InputPointer input, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const;
  void inverse(InputPointer input, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const;

  /// The same plan, whose calls give these arguments to its hooks.
  [[nodiscard]] Plan with(const HookArguments& arguments) const;

  [[nodiscard]] const Problem& problem() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// The schedule, for people to read.
  [[nodiscard]] std::string describe() const;

 private:
  friend const detail::Executor& detail::executor_of(const Plan& plan);

  struct State;
  std::shared_ptr<const State> state_;
  HookArguments hook_arguments_;
};

std::ostream& operator<<(std::ostream& stream, const Plan& plan);

}  // namespace texfft
