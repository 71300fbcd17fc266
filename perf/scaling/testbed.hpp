#pragma once

#include <cstring>
#include <functional>

#include <texfft/core/text.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/multigpu/copies.hpp>
#include <texfft/perf/arrays/gpu_arrays.hpp>
#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/scaling/study.hpp>

namespace texfft::perf {

inline void wait_for(const detail::OwnedStream& stream) {
  detail::check(cudaStreamSynchronize(stream.get()), "timing");
}

/// The same input in each kind of memory, an output beside each, and one Plan's result. Its GPU must be current.
class Testbed {
 public:
  /// No problem's input may be larger than `bytes`.
  Testbed(int gpu, Index bytes, int samples)
      : gpu_(gpu),
        bytes_(bytes),
        samples_(samples),
        arrays_(gpu),
        device_(gpu, bytes),
        pinned_(detail::kPinned, bytes),
        pageable_(detail::kPageable, bytes),
        expected_(detail::allocate(gpu, bytes)) {
    arrays_.fill(device_.input.data(), size_of(bytes), {.seed = 1, .bits = 24}, nullptr);
    detail::await_default_stream(gpu);
    detail::copy_now(gpu, pinned_.input.data(), device_.input.data(), bytes);
    std::memcpy(pageable_.input.data(), pinned_.input.data(), bytes);
  }

  /// Makes one Plan's result, which `check` compares with.
  void expect(const Problem& problem) {
    if (reference_ && reference_->problem().shape == problem.shape && reference_->problem().batch == problem.batch)
      return;
    reference_.emplace(problem).forward(input(Site::one_gpu), expected_.get());
    detail::await_default_stream(gpu_);
  }

  /// On the GPU, unless the site is on the host.
  [[nodiscard]] void* input(Site site) const { return pair_at(site).input.data(); }
  [[nodiscard]] void* output(Site site) const { return pair_at(site).output.data(); }
  [[nodiscard]] Index bytes() const { return bytes_; }

  /// Warms up, and then times calls that wait for their work.
  [[nodiscard]] std::vector<double> time(
      const std::function<void()>& call, const std::function<void()>& untimed = [] {}) const {
    for (const Stopwatch stopwatch; stopwatch.ms() < kWarmUpMs;) time_on_host({untimed, call}, 1);
    return time_on_host({untimed, call}, samples_);
  }

  [[nodiscard]] double median_ms(const std::function<void()>& call) const { return quartiles(time(call)).median; }

  /// For calls that only enqueue on a stream of `gpu`: what each takes in a train of them, and what one costs the host.
  [[nodiscard]] double train_ms(int gpu, const std::function<void(Stream)>& enqueue) const {
    const detail::DeviceGuard guard(gpu);
    const detail::OwnedStream stream = detail::make_stream(gpu);
    return median_ms([&] {
             for (int call = 0; call < kTrain; ++call) enqueue(stream.get());
             wait_for(stream);
           }) /
           kTrain;
  }

  [[nodiscard]] double host_ms(int gpu, const std::function<void(Stream)>& enqueue) const {
    const detail::OwnedStream stream = detail::make_stream(gpu);
    const double ms = quartiles(time([&] { enqueue(stream.get()); }, [&] { wait_for(stream); })).median;
    wait_for(stream);
    return ms;
  }

  /// Clears the output at the row's site, has `fill` write it, and sets the row's error and status.
  void check(ScalingRow& row, const std::function<void()>& fill) const {
    void* on_gpu = output(Site::one_gpu);
    if (row.on_host()) std::memset(output(row.site), 0, row.bytes());
    detail::check(cudaMemsetAsync(on_gpu, 0, row.bytes(), nullptr), "clearing the output");
    detail::await_default_stream(gpu_);
    fill();
    if (row.on_host()) detail::copy_now(gpu_, on_gpu, output(row.site), row.bytes());
    row.error = arrays_.distance(on_gpu, size_of(row.bytes()), expected_.get(), kType.precision, 1, nullptr);
    if (row.error <= kErrorLimit) return;
    row.status = Status::wrong;
    row.reason = detail::concat("it differs from one plan's output by ", row.error);
  }

 private:
  static constexpr ElementType kType = {Precision::f32, Domain::complex};
  /// Long enough for an idle GPU's clocks to rise.
  static constexpr double kWarmUpMs = 30;
  /// Two right results in single precision are closer than this.
  static constexpr double kErrorLimit = 1e-6;
  static constexpr int kTrain = 20;

  static ArraySize size_of(Index bytes) { return {kType, bytes / static_cast<Index>(kType.bytes())}; }

  struct Pair {
    Pair(int memory, Index bytes) : input(memory, bytes), output(memory, bytes) {}

    detail::multi::Store input;
    detail::multi::Store output;
  };

  [[nodiscard]] const Pair& pair_at(Site site) const {
    if (site == Site::pinned) return pinned_;
    return site == Site::pageable ? pageable_ : device_;
  }

  int gpu_;
  Index bytes_;
  int samples_;
  GpuArrays arrays_;
  Pair device_;
  Pair pinned_;
  Pair pageable_;
  detail::DeviceBuffer expected_;
  std::optional<Plan> reference_;  ///< it also keeps the first GPU's kernels loaded from row to row
};

/// Host to each GPU and back, the first GPU's first; then from each GPU to each, itself included.
std::vector<Link> measure_links(const std::vector<int>& gpus, const Testbed& testbed);

/// Each fills in the row's results, and throws if it cannot.
void measure_plan(ScalingRow& row, const Testbed& testbed);
void measure_texfft(ScalingRow& row, const Testbed& testbed);
void measure_cufft_xt(ScalingRow& row, const Testbed& testbed);

}  // namespace texfft::perf
