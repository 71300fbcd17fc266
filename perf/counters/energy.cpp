#include <texfft/perf/counters/energy.hpp>

#include <algorithm>
#include <cmath>
#include <thread>

#include <texfft/perf/record/statistics.hpp>

namespace texfft::perf {
namespace {

/// An H100's total rises every 100 ms. The first step of a run holds some of what came before it.
constexpr double kRunMs = 600;
constexpr double kSettlingMs = 150;
constexpr std::chrono::milliseconds kPollingPause{1};

}  // namespace

std::optional<double> mean_watts(const std::vector<EnergyReading>& readings, double from_ms) {
  std::vector<EnergyReading> steps;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].ms >= from_ms && readings[i].joules > readings[i - 1].joules) steps.push_back(readings[i]);
  }
  if (steps.size() < 2) return std::nullopt;
  return 1000 * (steps.back().joules - steps.front().joules) / (steps.back().ms - steps.front().ms);
}

std::optional<Energy> measure_energy(const Trial& trial, const Timing& timing, Stream stream, const Sensors& sensors) {
  if (!sensors.joules()) return std::nullopt;
  const double sample_ms = quartiles(timing.samples).median * timing.calls;
  const auto repeats = static_cast<int>(std::ceil(kRunMs / std::max(sample_ms, 1e-3)));

  std::vector<EnergyReading> readings;
  Clocks clocks;
  const Stopwatch stopwatch;
  std::jthread poller([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kPollingPause)) {
      if (const std::optional<double> joules = sensors.joules()) readings.push_back({stopwatch.ms(), *joules});
      if (clocks.sm_mhz == 0 && stopwatch.ms() >= kRunMs * 3 / 4) clocks = sensors.clocks().value_or(Clocks{});
    }
  });
  const int gpu = detail::current_gpu();
  const detail::Event start = detail::make_event(gpu, cudaEventDefault);
  const detail::Event end = detail::make_event(gpu, cudaEventDefault);
  trial.untimed();
  detail::check(cudaEventRecord(start.get(), stream), "starting to measure energy");
  for (int i = 0; i < repeats; ++i) trial.timed();
  detail::check(cudaEventRecord(end.get(), stream), "measuring energy");
  detail::check(cudaStreamSynchronize(stream), "measuring energy");
  poller = {};

  float ms = 0;
  detail::check(cudaEventElapsedTime(&ms, start.get(), end.get()), "timing a measurement of energy");
  const std::optional<double> watts = mean_watts(readings, kSettlingMs);
  if (!watts) return std::nullopt;
  return Energy{*watts, static_cast<double>(ms) / repeats / timing.calls, clocks};
}

}  // namespace texfft::perf
