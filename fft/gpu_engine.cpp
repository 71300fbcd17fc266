#include <texfft/fft/gpu_engine.hpp>

#include <algorithm>

#include <texfft/core/text.hpp>
#include <texfft/fft/device/port_arguments.cuh>
#include <texfft/fft/planner/planner.hpp>

namespace texfft::detail {

GpuEngine::GpuEngine(const Steps& steps, const Program::Planner& planner, const Target& target, const Options& options)
    : program_(planner, target, options),
      chirp_bytes_(chirp_bytes(steps)),
      complex_output_(steps.steps.empty() || steps.steps.back().kind != Kind::complex_to_real),
      round_trip_(steps.round_trip),
      remark_(remark_on_source(steps, program_.source())) {}

GpuEngine::GpuEngine(const Steps& steps, const Target& target, const Options& options)
    : GpuEngine(steps, [&](const Target& chosen) { return plan_transform(steps, chosen); }, target, options) {}

void GpuEngine::run(const Call& call) const {
  const double sign = call.direction == Direction::inverse ? -1 : 1;
  PortArguments arguments = {{.arrays = {const_cast<void*>(call.input), call.output}},
                             call.values != nullptr ? *call.values : PortValues{}};
  arguments.array(Slot::staging) = arguments.array(Slot::input);  // unless the workspace has a region for it
  arguments.set_factors({sign, call.scale, call.scale * (!complex_output_ ? 1 : round_trip_ ? -1 : sign)});
  program_.run(arguments, call.workspace, call.stream);
}

std::string GpuEngine::describe() const { return program_.describe() + remark_; }

std::string remark_on_source(const Steps& steps, const Source& source) {
  const bool detour = std::ranges::any_of(steps.steps, [](const Step& step) {
    return step.algorithm.bluestein && !Algorithm::of(step.kind, step.length, Radices::mixed).bluestein;
  });
  if (!detour || source.only_binary.empty()) return {};
  return concat("twiddle source '", source.name, "' needs Bluestein's chirp here: ", source.only_binary, "\n");
}

Radices radices_for(const Source& source) { return source.only_binary.empty() ? Radices::mixed : Radices::binary; }

Radices radices_for(const Options& options) {
  return options.device.resolved().is_gpu() ? radices_for(find_source(options.twiddles)) : Radices::mixed;
}

std::unique_ptr<Engine> make_gpu_engine(const Steps& steps, const Options& options) {
  return std::make_unique<GpuEngine>(steps, target_for(steps.precision, options), options);
}

}  // namespace texfft::detail
