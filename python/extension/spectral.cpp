#include "spectral.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <texfft/fft/executor.hpp>
#include <texfft/spectral/operator.hpp>
#include <texfft/spectral/stft.hpp>
#include <texfft/spectral/welch.hpp>

#include "bound_job.hpp"
#include "view.hpp"

namespace texfft::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// `run` takes the spectral job and a call.
template <class Spectral, class Run>
Job job_of(const Spectral& spectral, Run run) {
  return {[spectral, run](const Call& call) { run(spectral, call); }, [spectral] { return spectral.describe(); },
          spectral.output_shape(), spectral.workspace_bytes(), kSharedBytes + executor_of(spectral).held_bytes()};
}

void run_with_operand(const auto& spectral, const Call& call) {
  spectral.execute(call.input, call.operand, call.output, call.stream, call.workspace);
}

/// `signals` is one signal, or a batch of them.
Frames frames_of(const View& signals, Precision precision, Index length, Index hop) {
  const bool one = signals.shape.size() == 1;
  return {.samples = signals.shape.back(),
          .batch = one ? 1 : signals.shape.front(),
          .length = length,
          .hop = hop,
          .type = {precision, signals.type.domain, signals.type.format},
          .strides = one ? batch_strides(signals) : signals.strides};
}

BoundJob spectral_operator(Problem problem, const View* multiplier, const Hook& hook, int gpu,
                           const std::string& twiddles, int threads) {
  if (problem.kind != Kind::complex) problem.real_output = false;  // the kind says so already
  SpectralOperation operation = {.hook = hook};
  if (multiplier != nullptr) {
    operation.multiplier = multiplier->shape;
    operation.multiplier_domain = multiplier->type.domain;
  }
  return BoundJob({device_of(gpu), {}, twiddles, threads}, [&](const Where& where) {
    return job_of(SpectralOperator(problem, operation, options_of(where)),
                  [](const SpectralOperator& spectral, const Call& call) {
                    run_with_operand(call.hooks != nullptr ? spectral.with(*call.hooks) : spectral, call);
                  });
  });
}

BoundJob stft(const View& signals, ElementType result, Index length, Index hop, int centring, bool one_sided,
              double scale, double power, const std::string& twiddles, int threads) {
  const StftProblem problem = {.frames = frames_of(signals, result.precision, length, hop),
                               .centring = static_cast<Centring>(centring),
                               .one_sided = one_sided,
                               .scale = scale,
                               .power = power,
                               .output_format = result.format};
  return BoundJob({device_of(signals.gpu), {}, twiddles, threads},
                  [&](const Where& where) { return job_of(Stft(problem, options_of(where)), run_with_operand<Stft>); });
}

/// `spectra` has torch.istft's axes: the batch if there is one, the bins, and the frames.
BoundJob istft(const View& spectra, ElementType result, Index length, Index hop, Index samples, bool centred,
               double scale, const std::string& twiddles, int threads) {
  const bool one = spectra.shape.size() == 2;
  const Shape strides = one ? batch_strides(spectra) : spectra.strides;
  const IstftProblem problem = {
      .frames = {.samples = samples, .batch = one ? 1 : spectra.shape[0], .length = length, .hop = hop, .type = result},
      .count = spectra.shape.back(),
      .centred = centred,
      .scale = scale,
      .spectrum_format = spectra.type.format,
      .spectrum_strides = {strides.at(0), strides.at(2), strides.at(1)}};
  return BoundJob({device_of(spectra.gpu), {}, twiddles, threads}, [&](const Where& where) {
    return job_of(Istft(problem, options_of(where)), run_with_operand<Istft>);
  });
}

BoundJob welch(const View& signals, ElementType result, Index length, Index hop, const std::vector<double>& window,
               Index transform_length, int detrend, bool one_sided, int scaling, double sample_rate, bool averaged,
               const std::string& twiddles, int threads) {
  const WelchProblem problem = {.frames = frames_of(signals, result.precision, length, hop),
                                .window = window,
                                .transform_length = transform_length,
                                .detrend = static_cast<Detrend>(detrend),
                                .one_sided = one_sided,
                                .scaling = static_cast<Scaling>(scaling),
                                .sample_rate = sample_rate,
                                .averaged = averaged};
  return BoundJob({device_of(signals.gpu), {}, twiddles, threads}, [&](const Where& where) {
    return job_of(Welch(problem, options_of(where)), [](const Welch& spectral, const Call& call) {
      spectral.execute(call.input, call.output, call.stream, call.workspace);
    });
  });
}

}  // namespace

void define_spectral(nb::module_& module) {
  module.def("spectral_operator", spectral_operator, "problem"_a, "multiplier"_a.none(), "hook"_a, "gpu"_a,
             "twiddles"_a, "threads"_a);
  module.def("stft", stft);
  module.def("istft", istft);
  module.def("welch", welch);
}

}  // namespace texfft::python
