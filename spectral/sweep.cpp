#include <texfft/spectral/sweep.hpp>

#include <array>

#include <texfft/core/elements.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/steps.hpp>

namespace texfft::detail {
namespace {

constexpr std::array kJobs = {"SumMoments", "FitTrend", "SumRows", "WeighSamples", "AddFrames"};
/// Fewer indices are not worth waking a thread.
constexpr Index kLeastShared = 1 << 14;

template <class Real, class Number, int Parts>
auto host_function(Sweep::Job job) {
  return std::array{SumMoments<Real, Number, Parts>::run, FitTrend<Real, Real, 1>::run, SumRows<Real, Real, 1>::run,
                    WeighSamples<Real, Real, 1>::run, AddFrames<Real, Number, Parts>::run}[job];
}

template <class Real>
auto host_function(Sweep::Job job, ElementType signal) {
  return with_number_type(signal, [&]<class Number>(Number) {
    return signal.domain == Domain::real ? host_function<Real, Number, 1>(job) : host_function<Real, Number, 2>(job);
  });
}

}  // namespace

Sweep::Sweep(Job job, ElementType signal, const Options& options) {
  if (!options.device.is_gpu()) {
    on_host_ =
        signal.precision == Precision::f32 ? host_function<float>(job, signal) : host_function<double>(job, signal);
    threads_ = cpu::reserve_threads(options.threads, kMaxLength);
    return;
  }
  if (job != sum_moments && job != add_frames) signal = {signal.precision, Domain::real};  // one kernel serves all
  const std::string name = concat("sweep<", kJobs[job], "<", real_type(signal.precision), ", ",
                                  stored_type({signal.precision, Domain::real, signal.format}), ", ",
                                  signal.domain == Domain::real ? 1 : 2, ">>");
  kernel_ = Kernel::load({{"texfft/spectral/device/kernels.cuh"}, name}, options.device.ordinal());
}

void Sweep::run(const SweepArguments& arguments, Index count, Stream stream) const {
  if (kernel_) return kernel_->launch({ceil_div(count, kSweepThreads), kSweepThreads}, stream, arguments, count);
  cpu::parallel_for(count < kLeastShared ? 1 : threads_, count, [&](int /*thread*/, Index begin, Index end) {
    for (Index index = begin; index < end; ++index) on_host_(arguments, index);
  });
}

}  // namespace texfft::detail
