#include <texfft/perf/counters/timing.hpp>

#include <algorithm>
#include <numeric>
#include <random>

#include <texfft/core/shared_pool.hpp>

namespace texfft::perf {
namespace {

using detail::check;

struct Interval {
  std::size_t trial;
  detail::Event start;
  detail::Event end;
};

/// Every trial once a round, so that none always follows the same other.
std::vector<Interval> shuffled_rounds(std::size_t trials, int rounds) {
  const int gpu = detail::current_gpu();
  std::vector<std::size_t> order(trials);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(trials);
  std::vector<Interval> intervals;
  for (int round = 0; round < rounds; ++round) {
    std::ranges::shuffle(order, random);
    for (const std::size_t trial : order) {
      intervals.push_back(
          {trial, detail::make_event(gpu, cudaEventDefault), detail::make_event(gpu, cudaEventDefault)});
    }
  }
  return intervals;
}

/// Returns with the last trial still running, which gives the host its lead.
void warm_up(const std::vector<Trial>& trials, Stream stream, double ms) {
  const Stopwatch stopwatch;
  for (std::size_t turn = 0;; ++turn) {
    trials[turn % trials.size()].untimed();
    trials[turn % trials.size()].timed();
    if (stopwatch.ms() >= ms) return;
    check(cudaStreamSynchronize(stream), "warming up");
  }
}

}  // namespace

SharedStream timing_stream(int gpu) {
  static detail::SharedPool<detail::OwnedStream> pool;
  return pool.get(std::to_string(detail::Context::of(gpu).id()),
                  [&] { return std::make_shared<detail::OwnedStream>(detail::make_stream(gpu)); });
}

std::vector<std::vector<double>> time_on_gpu(const std::vector<Trial>& trials, Stream stream, int samples,
                                             double warm_up_ms, const std::function<void()>& meanwhile) {
  if (trials.empty()) return {};
  const std::vector<Interval> intervals = shuffled_rounds(trials.size(), samples);
  warm_up(trials, stream, warm_up_ms);
  for (const Interval& interval : intervals) {
    trials[interval.trial].untimed();
    check(cudaEventRecord(interval.start.get(), stream), "starting a sample");
    trials[interval.trial].timed();
    check(cudaEventRecord(interval.end.get(), stream), "ending a sample");
  }
  meanwhile();
  check(cudaStreamSynchronize(stream), "waiting for the samples");

  std::vector<std::vector<double>> times(trials.size());
  for (const Interval& interval : intervals) {
    float ms = 0;
    check(cudaEventElapsedTime(&ms, interval.start.get(), interval.end.get()), "reading a sample");
    times[interval.trial].push_back(ms);
  }
  return times;
}

std::vector<double> time_on_host(const Trial& trial, int samples) {
  std::vector<double> times;
  for (int sample = 0; sample < samples; ++sample) {
    trial.untimed();
    const Stopwatch stopwatch;
    trial.timed();
    times.push_back(stopwatch.ms());
  }
  return times;
}

}  // namespace texfft::perf
