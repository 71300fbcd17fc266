#pragma once

#include <texfft/conv/causal/planner.hpp>
#include <texfft/fft/program.hpp>

namespace texfft::detail {

/// For each `CausalArray` that the problem has. What is written overlaps nothing.
using CausalCall = std::array<CausalRows, kCausalArrays>;

/// A causal convolution, or its backward pass, made ready to run on a GPU. It keeps nothing of a call, so any number of
/// threads and streams may run it at once.
class CausalPlan {
 public:
  /// `options.device` is a GPU.
  CausalPlan(const CausalProblem& problem, const Options& options);

  /// Only enqueues work.
  void run(const CausalCall& call, Stream stream, WorkspaceView workspace) const;

  [[nodiscard]] std::size_t workspace_bytes() const { return program_->workspace_bytes(); }
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] ElementType type_of(int array) const;

  CausalProblem problem_;
  Device device_;
  const Context* context_ = Context::of(device_);
  CausalSchedule plan_;
  std::optional<Program> program_;
};

}  // namespace texfft::detail
