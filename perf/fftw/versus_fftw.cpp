// Times the CPU engine against FFTW on the same arrays, to show that it is a fair baseline for the GPU.

#include <fftw3.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <memory>
#include <random>
#include <span>

#include <texfft/fft/plan.hpp>

namespace {

using texfft::Index;

/// By the processor time that the thread used, which other programs disturb less than the clock.
double microseconds(const auto& run, Index repeats) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e6 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  for (Index i = 0; i < repeats; ++i) run();
  return (now() - start) / static_cast<double>(repeats);
}

double relative_difference(std::span<const float> ours, std::span<const float> theirs) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    difference += std::pow(ours[i] - theirs[i], 2);
    size += std::pow(theirs[i], 2);
  }
  return std::sqrt(difference / size);
}

void compare(int length, int batch) {
  const Index points = Index{length} * batch;
  const std::unique_ptr<fftwf_complex[], decltype(&fftwf_free)> memory(fftwf_alloc_complex(2 * points), fftwf_free);
  if (!memory) throw std::bad_alloc();
  const std::span input(memory[0], 2 * points);
  const std::span output(memory[points], 2 * points);

  const texfft::Plan plan({.shape = {length}, .batch = batch}, {.device = texfft::Device::cpu(), .threads = 1});
  const std::shared_ptr<fftwf_plan_s> rival(
      fftwf_plan_many_dft(1, &length, batch, &memory[0], nullptr, 1, length, &memory[points], nullptr, 1, length,
                          FFTW_FORWARD, FFTW_MEASURE),
      fftwf_destroy_plan);
  const auto ours = [&] { plan.forward(static_cast<void*>(input.data()), static_cast<void*>(output.data())); };
  const auto theirs = [&] { fftwf_execute(rival.get()); };

  std::mt19937 bits(1);
  std::ranges::generate(input, [&] { return std::uniform_real_distribution<float>(-0.5, 0.5)(bits); });
  theirs();
  const std::vector<float> expected(output.begin(), output.end());
  std::ranges::fill(output, 0);
  ours();
  const double difference = relative_difference(output, expected);

  const Index repeats = std::max<Index>((1 << 18) / points, 1);
  double our_best = INFINITY;
  double their_best = INFINITY;
  for (int sample = 0; sample < 10; ++sample) {
    our_best = std::min(our_best, microseconds(ours, repeats));
    their_best = std::min(their_best, microseconds(theirs, repeats));
  }
  std::printf("%10d %8d %12.3f %12.3f %6.2f %10.1e\n", length, batch, our_best, their_best, our_best / their_best,
              difference);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<int> lengths;
  int points = 1 << 20;
  CLI::App app("Times texfft's CPU engine and FFTW on one thread: complex fp32, forward, out of place, best of 10.");
  app.add_option("lengths", lengths, "Of the transforms")->required()->check(CLI::Range(1, 1 << 30));
  app.add_option("--points", points, "Batch up to this many points")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  std::printf("%10s %8s %12s %12s %6s %10s\n", "length", "batch", "texfft us", "FFTW us", "ratio", "difference");
  for (const int length : lengths) compare(length, std::max(points / length, 1));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
