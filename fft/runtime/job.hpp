#pragma once

#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <string>

#include <texfft/core/error.hpp>
#include <texfft/core/hook.hpp>
#include <texfft/core/options.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail {

class Executable;
struct Graph;

/// What a Plan, a Convolver and the classes of spectral/ share: a graph made ready to run, which their copies share.
///
/// Arrays live on the job's device. On a GPU a call only enqueues work: it neither allocates nor waits, and can be
/// captured in a CUDA graph that the job outlives. Any number of threads and streams may call at once. A workspace that
/// a call is given is used in place of the job's own, so that the call waits for no other.
class Job {
 public:
  [[nodiscard]] Device device() const;
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// The schedule, for people to read.
  [[nodiscard]] std::string describe() const;

 protected:
  Job(Graph graph, const Options& options);

  /// With the batch as its first axis.
  [[nodiscard]] const Shape& output_shape() const;
  [[nodiscard]] const Executable& executable() const { return *executable_; }

  void run(std::initializer_list<InputPointer> arrays, Stream stream, WorkspaceView workspace,
           bool inverse = false) const;

  template <class Derived>
  static Derived with_hook_arguments(Derived job, const HookArguments& arguments) {
    job.hook_arguments_ = arguments;
    return job;
  }

 private:
  std::shared_ptr<const Executable> executable_;
  HookArguments hook_arguments_;
};

std::ostream& operator<<(std::ostream& stream, const Job& job);

}  // namespace texfft::detail
