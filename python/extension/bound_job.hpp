#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <filesystem>
#include <memory>

#include <texfft/core/disk_cache.hpp>
#include <texfft/lut/catalogue.hpp>
#include <texfft/lut/user_files.hpp>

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
  BoundJob(const std::string& twiddles, const Make& make) : twiddle_file(detail::file_of_source(twiddles)) {
    if (!twiddle_file.empty()) twiddle_digest = digest_now();
    drop_what_graphs_left();
    {
      const Unlocked unlocked;
      job.reset(new Job(make()));
    }
    output_shape = nanobind::tuple(nanobind::cast(job->output_shape));
  }

  /// Whether the twiddle file, or one that it includes, has been edited. A job outlives the removal of its file.
  [[nodiscard]] bool is_outdated() const {
    std::error_code ignored;
    return std::filesystem::exists(twiddle_file, ignored) && digest_now() != twiddle_digest;
  }

  [[nodiscard]] std::string digest_now() const {
    return detail::digest(detail::read_user_files(twiddle_file, {}).text());
  }

  std::string twiddle_file;    ///< empty for a built-in source
  std::string twiddle_digest;  ///< from before the job read the files, so that no edit falls between the two
  std::unique_ptr<Job, DestroyJob> job;
  /// Of the array to allocate. Python may set another shape of the same bytes.
  nanobind::tuple output_shape;
};

inline Device device_of(int gpu) { return gpu < 0 ? Device::cpu() : Device::gpu(gpu); }

}  // namespace texfft::python
