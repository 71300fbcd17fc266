#include <array>

#include <texfft/core/elements.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/runtime/engine.hpp>

namespace texfft::detail {
namespace {

/// Fewer indices are not worth waking a thread.
constexpr Index kLeastShared = 1 << 14;

template <class Real, class Number, int Parts>
auto body_of(Sweep::Loop loop) {
  return std::array{SumMoments<Real, Number, Parts>::run, FitTrend<Real, Real, 1>::run,
                    SumRows<Real, Real, 1>::run,          WeighSamples<Real, Real, 1>::run,
                    AddFrames<Real, Number, Parts>::run,  WrapTaps<Real, Number, Parts>::run}[static_cast<int>(loop)];
}

template <class Real>
auto body_of(const Sweep& sweep) {
  return with_number_type(sweep.signal, [&]<class Number>(Number) {
    return sweep.signal.domain == Domain::real ? body_of<Real, Number, 1>(sweep.loop)
                                               : body_of<Real, Number, 2>(sweep.loop);
  });
}

class CpuSweep final : public Engine {
 public:
  CpuSweep(const Sweep& sweep, int threads)
      : sweep_(sweep),
        body_(sweep.signal.precision == Precision::f32 ? body_of<float>(sweep) : body_of<double>(sweep)),
        threads_(sweep.count < kLeastShared ? 1 : cpu::reserve_threads(threads, kMaxLength)) {}

  void run(const Call& call) const override {
    const SweepArguments arguments = arguments_of(sweep_, call);
    cpu::parallel_for(threads_, sweep_.count, [&](int /*thread*/, Index begin, Index end) {
      for (Index index = begin; index < end; ++index) body_(arguments, index);
    });
  }

 private:
  Sweep sweep_;
  void (*body_)(const SweepArguments&, Index);
  int threads_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const Sweep& sweep, const Options& options) {
  return std::make_unique<CpuSweep>(sweep, options.threads);
}

}  // namespace texfft::detail
