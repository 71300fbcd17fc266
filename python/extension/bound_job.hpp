#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <memory>

#include "graphs.hpp"
#include "job.hpp"
#include "unlocked.hpp"

namespace texfft::python {

/// Destroying a job can wait for its GPU, and other threads should run meanwhile. A forked child leaves its parent's
/// jobs alone, as it has neither their CUDA context nor the threads that may hold their locks.
struct DestroyJob {
  pid_t maker = getpid();

  void operator()(auto* job) const {
    if (getpid() != maker) return;
    const Unlocked unlocked;
    delete job;
  }
};

/// Python's class Job.
struct BoundJob {
  /// Calls `make`, which returns a Job, without the GIL.
  template <class Make>
  explicit BoundJob(const Make& make) {
    drop_what_graphs_left();
    {
      const Unlocked unlocked;
      job.reset(new Job(make()));
    }
    output_shape = nanobind::tuple(nanobind::cast(job->output_shape));
  }

  std::unique_ptr<Job, DestroyJob> job;
  /// Of the array to allocate. Python may set another shape of the same bytes.
  nanobind::tuple output_shape;
};

inline Device device_of(int gpu) { return gpu < 0 ? Device::cpu() : Device::gpu(gpu); }

}  // namespace texfft::python
