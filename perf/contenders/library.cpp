#include <texfft/perf/contenders/library.hpp>

#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/runtime/executable.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/contenders/table_costs.hpp>
#include <texfft/perf/record/names.hpp>

namespace texfft::perf {
namespace {

/// It reads the table on the current GPU, to find its error.
Costs transform_costs(const detail::Executable& executable, const std::string& twiddles) {
  const detail::Program& program = executable.program();
  const detail::Schedule& schedule = program.schedule();
  TableCosts table = table_costs(detail::find_source(twiddles), schedule.precision, schedule.table_stages);
  table.bytes += program.root_bytes();
  table.read_bytes += program.root_bytes();
  return {.workspace_bytes = executable.workspace_bytes(),
          .table = table,
          .registers = program.resources().registers,
          .local_bytes = program.resources().local_bytes,
          .schedule = schedule.describe() + program.describe_kernels()};
}

detail::Scheduler scheduler_for(const Case& subject) {
  return subject.regime == Regime::on_chip ? plan_on_chip : detail::plan_transform;
}

}  // namespace

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Scheduler& scheduler, Options options) {
  options.workspace = WorkspaceOwner::caller;
  const bool convolves = is_convolution(subject.op);
  const auto executable = std::make_shared<const detail::Executable>(
      convolves ? graph_of(convolution_of(subject), detail::Use::kept) : detail::graph_of(problem_of(subject)), options,
      scheduler);
  if (convolves) executable->keep_now(filter_of(subject, subject.precision).data());
  // The one call that `Plan::forward` and `Convolver::execute` make, with all of its checks.
  const auto run = [executable](const Buffers& buffers) {
    executable->run(std::array<InputPointer, 2>{buffers.input, buffers.output}, {buffers.stream, buffers.workspace});
  };
  if (convolves || !executable->device().is_gpu())
    return contender_of(run, {.workspace_bytes = executable->workspace_bytes(), .schedule = executable->describe()});
  return std::make_unique<Contender>(run, [=] { return transform_costs(*executable, options.twiddles); });
}

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Tuning& tuning, const std::string& twiddles,
                                     const std::optional<Problem>& layout) {
  const auto scheduler = [&](const detail::Steps& steps, detail::Target target) {
    target.tuning = tuning;
    target.limits.slowness = tuning.slowness.value_or(detail::limits_of(detail::current_gpu()).slowness);
    return scheduler_for(subject)(steps, target);
  };
  if (layout) return plan_laid_out(*layout, scheduler);
  return plan_with(subject, scheduler,
                   {Device::gpu(detail::current_gpu()), twiddles.empty() ? Options().twiddles : twiddles});
}

Entry texfft_entry(const Case& subject, const Options& options) {
  return {subject, {.contender = "texfft", .twiddles = options.twiddles, .fetch = word_for(options.fetch)}, [=] {
            return plan_with(subject, scheduler_for(subject), options);
          }};
}

Entry cpu_entry(const Case& subject) {
  return {subject, {kCpu}, [=] { return plan_with(subject, {}, Options{Device::cpu()}); }};
}

}  // namespace texfft::perf
