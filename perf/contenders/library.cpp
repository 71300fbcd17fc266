#include <texfft/perf/contenders/library.hpp>

#include <texfft/conv/convolver.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/fft/planner/planner.hpp>
#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/contenders/table_costs.hpp>
#include <texfft/perf/record/names.hpp>

namespace texfft::perf {
namespace {

using detail::GpuEngine;

/// Through the public interface.
class LibraryTransform : public Contender {
 public:
  LibraryTransform(const Case& subject, const Options& options)
      : options_(options), plan_(problem_of(subject), options) {}

  void run(const Buffers& buffers) const override {
    if (plan_.problem().kind == Kind::complex_to_real) {
      plan_.inverse(buffers.input, buffers.output, buffers.stream, buffers.workspace);
    } else {
      plan_.forward(buffers.input, buffers.output, buffers.stream, buffers.workspace);
    }
  }

  /// A plan hides its engine. A second engine for the same problem shares its kernels and its table.
  [[nodiscard]] Costs costs() const override {
    if (!options_.device.is_gpu()) return {.workspace_bytes = plan_.workspace_bytes(), .schedule = plan_.describe()};
    const detail::Steps steps = detail::decompose(plan_.problem(), detail::radices_for(options_));
    return costs_of(GpuEngine(steps, detail::target_for(steps.precision, options_), options_), options_);
  }

 private:
  Options options_;
  Plan plan_;
};

/// The library's own schedule, with its one transform repeated.
class OnChipTransform : public Contender {
 public:
  OnChipTransform(const detail::Steps& steps, const Options& options)
      : options_(options),
        engine_(
            steps, [&](const detail::Target& target) { return plan_on_chip(steps, target); },
            detail::target_for(steps.precision, options), options) {}

  void run(const Buffers& buffers) const override {
    engine_.run({buffers.input, buffers.output, buffers.workspace.address, buffers.stream});
  }

  [[nodiscard]] Costs costs() const override { return costs_of(engine_, options_); }

 private:
  Options options_;
  GpuEngine engine_;
};

class LibraryConvolution : public Contender {
 public:
  LibraryConvolution(const Case& subject, const Options& options)
      : convolver_(convolution_of(subject), filter_of(subject, subject.precision).data(), options) {}

  void run(const Buffers& buffers) const override {
    convolver_.execute(buffers.input, buffers.output, buffers.stream, buffers.workspace);
  }

  [[nodiscard]] Costs costs() const override {
    return {.workspace_bytes = convolver_.workspace_bytes(), .schedule = convolver_.describe()};
  }

 private:
  Convolver convolver_;
};

std::unique_ptr<Contender> plan_library(const Case& subject, Options options) {
  options.device = options.device.resolved();
  options.workspace = WorkspaceOwner::caller;
  if (is_convolution(subject.op)) return std::make_unique<LibraryConvolution>(subject, options);
  if (subject.regime != Regime::on_chip) return std::make_unique<LibraryTransform>(subject, options);
  return std::make_unique<OnChipTransform>(detail::decompose(problem_of(subject), detail::radices_for(options)),
                                           options);
}

}  // namespace

Costs costs_of(const GpuEngine& engine, const Options& options) {
  const detail::Schedule& schedule = engine.program().schedule();
  TableCosts table = table_costs(detail::find_source(options.twiddles), schedule.precision, schedule.table_stages);
  table.bytes += static_cast<std::size_t>(engine.program().root_bytes());
  return {.workspace_bytes = engine.workspace_bytes(),
          .table = table,
          .registers = engine.program().resources().registers,
          .local_bytes = engine.program().resources().local_bytes,
          .schedule = schedule.describe()};
}

detail::Schedule plan_on_chip(const detail::Steps& steps, const detail::Target& target) {
  detail::Schedule schedule = plan_transform(steps, target);
  if (lengths_of(method_of(schedule)).size() > 1 || steps.steps.front().algorithm.bluestein) {
    throw Unsupported("the on-chip regime needs a length that one block transforms in one pass, with its own radices");
  }
  schedule.transform_policy = "perf::RepeatedTransform";
  const detail::KernelSource policy = kernel_source("on_chip.cuh", "");
  schedule.includes.push_back(policy.includes.front());
  schedule.extra_headers = policy.extra_headers;
  return schedule;
}

Entry texfft_entry(const Case& subject, const Options& options) {
  return {subject, {.contender = "texfft", .twiddles = options.twiddles, .fetch = word_for(options.fetch)}, [=] {
            return plan_library(subject, options);
          }};
}

Entry cpu_entry(const Case& subject) {
  return {subject, {kCpu}, [=] { return plan_library(subject, {.device = Device::cpu()}); }};
}

}  // namespace texfft::perf
