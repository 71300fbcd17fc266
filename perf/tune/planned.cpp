#include <texfft/perf/tune/planned.hpp>

#include <texfft/fft/gpu_engine.hpp>
#include <texfft/fft/planner/planner.hpp>
#include <texfft/perf/contenders/library.hpp>

namespace texfft::perf {
namespace {

Options options_with(const std::string& twiddles) {
  Options options{.device = Device::gpu(detail::current_gpu())};
  if (!twiddles.empty()) options.twiddles = twiddles;
  return options;
}

detail::Steps steps_of(const Case& subject, const std::string& twiddles) {
  return detail::decompose(problem_of(subject), detail::radices_for(options_with(twiddles)));
}

class Planned : public Contender {
 public:
  Planned(const Case& subject, const detail::Program::Planner& planner, const std::string& twiddles)
      : twiddles_(twiddles),
        direction_(subject.op == Op::c2r ? detail::Direction::inverse : detail::Direction::forward),
        engine_(steps_of(subject, twiddles), planner,
                {.limits = detail::limits_of(detail::current_gpu()), .precision = subject.precision},
                options_with(twiddles)) {}

  void run(const Buffers& buffers) const override {
    engine_.run({buffers.input, buffers.output, buffers.workspace.address, buffers.stream, direction_});
  }

  [[nodiscard]] Costs costs() const override {
    if (!twiddles_.empty()) return costs_of(engine_, options_with(twiddles_));  // its table's error sets its limit
    const detail::Resources resources = engine_.program().resources();
    return {.workspace_bytes = engine_.workspace_bytes(),
            .registers = resources.registers,
            .local_bytes = resources.local_bytes};
  }

 private:
  std::string twiddles_;
  detail::Direction direction_;
  detail::GpuEngine engine_;
};

}  // namespace

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Program::Planner& planner) {
  return std::make_unique<Planned>(subject, planner, "");
}

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Tuning& tuning, const std::string& twiddles) {
  const detail::Steps steps = steps_of(subject, twiddles);
  const auto planner = [&](detail::Target target) {
    target.tuning = tuning;
    return subject.regime == Regime::on_chip ? plan_on_chip(steps, target) : plan_transform(steps, target);
  };
  return std::make_unique<Planned>(subject, planner, twiddles);
}

}  // namespace texfft::perf
