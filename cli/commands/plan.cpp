#include <iostream>

#include <texfft/cli/commands/commands.hpp>
#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/messages.hpp>
#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/codegen/loop_text.hpp>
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

/// Compiles every kernel that the section needs, and gives a line for each launch.
std::string kernels_of(const detail::Section& section, const detail::Source& source, int architecture) {
  std::string text;
  const auto list = [&](std::string_view label, int number, const detail::KernelSource& kernel) {
    const detail::RegisterUse use = register_use(kernel, architecture);
    text += detail::concat(label, " ", number, " on sm_", architecture, ": ", use.registers, " registers, ",
                           use.spilled_bytes, " bytes spilled, ", use.stack_bytes, " bytes of stack\n");
  };
  const std::string_view whose = section.arrays.output.kept ? "the filter's " : "";
  for (int number = 0; const detail::KernelSource& kernel : loop_kernels_of(section))
    list(detail::concat(whose, "launch"), ++number, kernel);
  for (const auto& [schedule, label] : schedules_of(section)) {
    if (schedule->launches.empty()) continue;
    compile(table_builder(source, schedule->precision), architecture);  // no launch instantiates the source's `fill`
    for (int number = 0; const detail::Launch& launch : schedule->launches)
      list(detail::concat(whose, label), ++number, render(*schedule, launch, source).kernel);
  }
  return text;
}

/// The planner's answer, and the compiler's if it is asked for. Neither needs a GPU.
std::string routine_on(const detail::Limits& gpu, const detail::Graph& graph, const PlanFlags& flags) {
  const Options options = {.twiddles = flags.engine.twiddles, .tuning = flags.engine.tuning};
  const detail::Routine routine = plan(graph, detail::target_for(graph.precision, options, gpu));
  std::string text = detail::concat(routine.describe(), "workspace: ", routine.workspace_bytes(), " bytes\n");
  for (const detail::Section& section : routine.sections) {
    if (flags.compile) text += kernels_of(section, detail::find_source(options.twiddles), gpu.architecture);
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
