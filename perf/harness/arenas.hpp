#pragma once

#include <vector>

#include <texfft/multigpu/copies.hpp>
#include <texfft/perf/arrays/exact.hpp>
#include <texfft/perf/arrays/gpu_arrays.hpp>
#include <texfft/perf/contenders/contender.hpp>
#include <texfft/perf/counters/counters.hpp>
#include <texfft/perf/counters/energy.hpp>
#include <texfft/perf/counters/timing.hpp>

namespace texfft::perf {

/// What results on a GPU are held against.
struct Reference {
  /// Computes the case in double and out of place. It checks every output, and measures the error in fp32.
  std::unique_ptr<Contender> wide;
  /// Measures the error in fp64, where `wide` is no more precise than the contenders.
  ExactSample exact;
  std::string name;  ///< of `wide`
};

/// The buffers and the stream on which a GPU's contenders are checked and timed. That GPU must be current.
class GpuArena {
 public:
  explicit GpuArena(int gpu, Sensors sensors = {});

  /// Checks each runner, and times together those that are right. A failure of one ends up in its row; a failure
  /// that concerns them all is thrown.
  void measure(const Case& subject, const Reference& reference, const std::vector<Runner*>& runners, int samples);

  /// Gives each runner's row the counters of one call, which starts as a sample does. Throws.
  void count(const Case& subject, const std::vector<Runner*>& runners, const Profiler& profiler);

 private:
  using Store = detail::multi::Store;

  void reserve_arrays(const Case& subject);
  void compute_reference(const Case& subject, const Contender& wide);
  [[nodiscard]] Buffers buffers_for(const Row& row) const;
  [[nodiscard]] Trial trial_of(Runner& runner) const;
  [[nodiscard]] Accuracy check(const Runner& runner, const Trial& trial, const Reference& reference) const;
  void restore(const Runner& runner) const;
  void overwrite(const Store& store, std::size_t bytes) const;
  void flush_cache() const { overwrite(cache_filler_, cache_filler_.view().bytes); }

  int gpu_;
  Sensors sensors_;
  SharedStream stream_;
  GpuArrays arrays_;
  Store input_{gpu_};
  Store output_{gpu_};
  Store workspace_{gpu_};
  Store expected_{gpu_};
  Store cache_filler_{gpu_};
  Stopwatch idle_;
};

/// Checks a contender on host memory against `exact` and, if it is right, times it.
void measure_on_cpu(Runner& runner, const ExactSample& exact, int samples);

}  // namespace texfft::perf
