#pragma once

#include <texfft/conv/convolution.hpp>
#include <texfft/fft/runtime/job.hpp>

namespace texfft {

/// A convolution made ready to run: it keeps the filter's spectrum, which its copies share. It makes the promises of a
/// `Job`.
class Convolver : public detail::Job {
 public:
  /// `filter` may be in host memory or on the device, and is not needed once this returns.
  Convolver(const Convolution& convolution, InputPointer filter, const Options& options = {});

  /// Signal and output live on the convolver's device and must not overlap.
  void execute(InputPointer signal, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const {
    run({signal, output}, stream, workspace);
  }

  /// Replaces the filter by another of the same shape, which lives on the convolver's device. It is enqueued like
  /// `execute`, and the caller orders it against executions on other streams.
  void set_filter(InputPointer filter, Stream stream = nullptr, WorkspaceView workspace = {});

  /// The same convolver, whose calls give these arguments to its hooks.
  [[nodiscard]] Convolver with(const HookArguments& arguments) const { return with_hook_arguments(*this, arguments); }

  [[nodiscard]] const Convolution& convolution() const { return *convolution_; }

 private:
  std::shared_ptr<const Convolution> convolution_;
};

}  // namespace texfft
