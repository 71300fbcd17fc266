#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include <texfft/core/cuda.hpp>
#include <texfft/core/types.hpp>

namespace texfft::perf {

class Stopwatch {
 public:
  [[nodiscard]] double ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

using SharedStream = std::shared_ptr<const detail::OwnedStream>;

/// The stream on which a GPU's contenders run. All who hold it at one time have the same.
SharedStream timing_stream(int gpu);

/// One sample's work. On a GPU both parts only enqueue.
struct Trial {
  std::function<void()> untimed;
  std::function<void()> timed;
};

/// The milliseconds of each trial's samples, by CUDA events on `stream`, whose GPU is current.
///
/// The trials first run in turn for `warm_up_ms`. They are then interleaved, in a new order each round, and enqueued
/// without waiting: the host stays ahead of the GPU, so no sample holds the time it takes to launch a kernel.
/// `meanwhile` is called when all are enqueued, as the last of them run.
std::vector<std::vector<double>> time_on_gpu(
    const std::vector<Trial>& trials, Stream stream, int samples, double warm_up_ms,
    const std::function<void()>& meanwhile = [] {});

/// The milliseconds of the trial's samples, by the host's steady clock.
std::vector<double> time_on_host(const Trial& trial, int samples);

}  // namespace texfft::perf
