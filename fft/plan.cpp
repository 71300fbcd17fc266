#include <texfft/fft/plan.hpp>

#include <cmath>
#include <ostream>

#include <texfft/core/text.hpp>
#include <texfft/fft/arrays.hpp>
#include <texfft/fft/executor.hpp>

namespace texfft {
namespace {

using detail::Direction;

detail::Signature signature_of(const Problem& problem) {
  using detail::name_of;
  using detail::shape_text;
  const detail::Arrays arrays = detail::arrays_of(problem);
  const ElementType input = detail::input_type(problem);
  const ElementType output = detail::output_type(problem);
  return {.title = detail::concat(name_of(input), " ", shape_text(problem.shape), " to ", name_of(output), " ",
                                  shape_text(output_shape(problem)), ", batch ", problem.batch),
          .input = operand_of("input", input, arrays.input),
          .output = operand_of("output", output, arrays.output),
          .output_shape = arrays.output.shape,
          .in_place = problem.placement == Placement::in_place,
          .scale = problem.scale};
}

double scale_of(Norm norm, Direction direction, double points) {
  if (norm == Norm::none) return 1;
  if (norm == Norm::ortho) return std::sqrt(1 / points);
  return (norm == Norm::forward) == (direction == Direction::forward) ? 1 / points : 1;
}

}  // namespace

struct Plan::State {
  State(Problem given, const detail::Steps& steps, const Options& options)
      : problem(std::move(given)),
        points(steps.points),
        executor(signature_of(problem), options, [&](const Options& chosen) { return make_engine(steps, chosen); }) {}

  void run(Direction direction, InputPointer from, OutputPointer to, Stream stream, WorkspaceView lent,
           const HookArguments& arguments) const {
    detail::check_direction(problem.kind, direction);
    const bool hooked = !problem.load_hook.empty() || !problem.store_hook.empty();
    executor.run({.stream = stream, .direction = direction, .scale = scale_of(problem.norm, direction, points)}, from,
                 to, lent, {.hooks = hooked ? &arguments : nullptr});
  }

  Problem problem;
  double points;
  detail::Executor executor;
};

Plan::Plan(const Problem& problem, const Options& options)
    : state_(std::make_shared<State>(problem, detail::decompose(problem, detail::radices_for(options)), options)) {}

void Plan::forward(InputPointer input, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  state_->run(Direction::forward, input, output, stream, workspace, hook_arguments_);
}

void Plan::inverse(InputPointer input, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  state_->run(Direction::inverse, input, output, stream, workspace, hook_arguments_);
}

Plan Plan::with(const HookArguments& arguments) const {
  Plan plan = *this;
  plan.hook_arguments_ = arguments;
  return plan;
}

const detail::Executor& detail::executor_of(const Plan& plan) { return plan.state_->executor; }

const Problem& Plan::problem() const { return state_->problem; }

Device Plan::device() const { return state_->executor.device(); }

std::size_t Plan::workspace_bytes() const { return state_->executor.workspace_bytes(); }

std::string Plan::describe() const { return state_->executor.describe(); }

std::ostream& operator<<(std::ostream& stream, const Plan& plan) { return stream << plan.describe(); }

}  // namespace texfft
