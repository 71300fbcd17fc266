#include <texfft/perf/tune/planned.hpp>

#include <texfft/fft/gpu_engine.hpp>
#include <texfft/fft/planner/planner.hpp>

namespace texfft::perf {
namespace {

class Planned : public Contender {
 public:
  Planned(const Case& subject, const detail::Program::Planner& planner)
      : direction_(subject.op == Op::c2r ? detail::Direction::inverse : detail::Direction::forward),
        engine_(detail::decompose(problem_of(subject)), planner,
                {.limits = detail::limits_of(detail::current_gpu()), .precision = subject.precision},
                {.device = Device::gpu(detail::current_gpu())}) {}

  void run(const Buffers& buffers) const override {
    engine_.run({buffers.input, buffers.output, buffers.workspace.address, buffers.stream, direction_});
  }

  [[nodiscard]] Costs costs() const override {
    const detail::Resources resources = engine_.program().resources();
    return {.workspace_bytes = engine_.workspace_bytes(),
            .registers = resources.registers,
            .local_bytes = resources.local_bytes};
  }

 private:
  detail::Direction direction_;
  detail::GpuEngine engine_;
};

}  // namespace

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Program::Planner& planner) {
  return std::make_unique<Planned>(subject, planner);
}

std::unique_ptr<Contender> plan_with(const Case& subject, const detail::Tuning& tuning) {
  return plan_with(subject, [&](detail::Target target) {
    target.tuning = tuning;
    return plan_transform(detail::decompose(problem_of(subject)), target);
  });
}

}  // namespace texfft::perf
