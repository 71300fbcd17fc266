#include <iostream>

#include <texfft/cli/commands/commands.hpp>
#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/messages.hpp>
#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/codegen/kernel_report.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/runtime/executable.hpp>
#include <texfft/fft/runtime/program.hpp>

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

/// The planner's answer, and the compiler's if it is asked for. Neither needs a GPU.
std::string routine_on(const detail::Limits& gpu, const detail::Graph& graph, const PlanFlags& flags) {
  const Options options = {.twiddles = flags.engine.twiddles, .tuning = flags.engine.tuning};
  const detail::Routine routine = plan(graph, detail::target_for(graph.precision, options, gpu));
  std::string text = detail::concat(routine.describe(), "workspace: ", routine.workspace_bytes(), " bytes\n");
  if (!flags.compile) return text;
  for (const detail::Section& section : routine.sections) {
    for (const auto& [schedule, label] : schedules_of(section)) {
      text += report_kernels(*schedule, detail::find_source(options.twiddles), gpu.architecture, label);
    }
  }
  return text;
}

}  // namespace

void run_plan(const PlanFlags& flags) {
  const detail::Graph graph =
      flags.filter.empty() ? detail::graph_of(problem_of(flags)) : graph_of(convolution_of(flags), detail::Use::kept);
  if (!flags.gpu.empty()) {
    const detail::Limits& gpu = detail::modelled_gpus().at(flags.gpu);
    std::cout << routine_on(gpu, graph, flags);
    say("planned for a modelled ", gpu.name);
    return;
  }
  const Options options = options_from(flags.engine);
  std::cout << detail::Executable(graph, options).describe();
  say("planned for ", cli::describe(options));
}

}  // namespace texfft::cli
