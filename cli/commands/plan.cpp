#include <iostream>

#include <texfft/cli/commands/commands.hpp>
#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/messages.hpp>
#include <texfft/conv/convolver.hpp>
#include <texfft/conv/planner/planner.hpp>
#include <texfft/fft/gpu_engine.hpp>
#include <texfft/fft/kernel_report.hpp>
#include <texfft/fft/layout.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/fft/planner/planner.hpp>

namespace texfft::cli {
namespace {

Problem problem_of(const PlanFlags& flags) {
  return {.shape = flags.shape,
          .batch = flags.batch,
          .precision = flags.precision,
          .kind = flags.transform.kind(),
          .axes = flags.axes,
          .lengths = flags.transform.lengths,
          .placement = flags.in_place ? Placement::in_place : Placement::out_of_place};
}

Convolution convolution_of(const PlanFlags& flags) {
  const Domain domain = flags.transform.real ? Domain::real : Domain::complex;
  Convolution convolution = flags.filtering.applied_to(
      {.signal = flags.shape, .filter = flags.filter, .precision = flags.precision, .domain = domain});
  convolution.axes = flags.axes;
  if (flags.batch != 1) {
    convolution.signal.insert(convolution.signal.begin(), flags.batch);
    for (int& axis : convolution.axes) axis += axis >= 0 ? 1 : 0;
  }
  return convolution;
}

std::string describe(const detail::Schedule& schedule) {
  return detail::concat(schedule.launches.empty() ? "nothing to compute\n" : schedule.describe(),
                        "workspace: ", schedule.region_start(detail::Slot::count), " bytes\n");
}

/// The planner's answer, and the compiler's if it is asked for. Neither needs a GPU.
std::string schedule_on(const detail::Limits& gpu, const PlanFlags& flags) {
  const detail::Source source = detail::find_source(flags.engine.twiddles);
  const detail::Target target = detail::target_for(flags.precision, {.tuning = flags.engine.tuning}, gpu);
  const auto kernels = [&](const detail::Schedule& schedule, const std::string& label) {
    return flags.compile ? detail::report_kernels(schedule, source, gpu.architecture, label) : "";
  };
  if (flags.filter.empty()) {
    const detail::Steps steps = detail::decompose(problem_of(flags), detail::radices_for(source));
    const detail::Schedule schedule = plan_transform(steps, target);
    return detail::remark_on_source(steps, source) + describe(schedule) + kernels(schedule, "launch");
  }
  const detail::Geometry geometry = detail::geometry_of(convolution_of(flags));
  if (detail::element_count(geometry.output_shape) == 0) return describe(detail::Schedule{});
  const detail::ConvSchedule schedule = plan_convolution(geometry, target);
  return describe_tiles(schedule.tiles, geometry.type.domain) + describe(schedule.convolve) +
         kernels(schedule.convolve, "launch") + kernels(schedule.transform_filters, "the filter's launch");
}

}  // namespace

void run_plan(const PlanFlags& flags) {
  if (!flags.gpu.empty()) {
    const detail::Limits& gpu = detail::modelled_gpus().at(flags.gpu);
    std::cout << schedule_on(gpu, flags);
    say("planned for a modelled ", gpu.name);
    return;
  }
  const Options options = options_from(flags.engine);
  std::cout << (flags.filter.empty() ? Plan(problem_of(flags), options).describe()
                                     : detail::convolver_without_filter(convolution_of(flags), options).describe());
  say("planned for ", cli::describe(options));
}

}  // namespace texfft::cli
