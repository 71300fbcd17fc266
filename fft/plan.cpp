#include <texfft/fft/plan.hpp>

#include <cmath>
#include <ostream>

#include <texfft/core/text.hpp>
#include <texfft/fft/arrays.hpp>
#include <texfft/fft/calls.hpp>

namespace texfft {
namespace {

using detail::Direction;

detail::Operand operand_of(std::string_view role, ElementType type, const detail::View& view) {
  return {role, type, detail::reach_of(view.shape, view.strides, role)};
}

/// Null when there is nothing to compute.
std::unique_ptr<detail::Engine> make_engine(const detail::Steps& steps, const Options& options) {
  if (steps.steps.empty()) return nullptr;
  if (!options.device.is_gpu()) return make_cpu_engine(steps, options);
  const detail::DeviceGuard guard(options.device.ordinal());
  const detail::RelaxedCapture relaxed;
  return make_gpu_engine(steps, options);
}

double scale_of(Norm norm, Direction direction, Index points) {
  if (norm == Norm::none) return 1;
  if (norm == Norm::ortho) return std::sqrt(1 / static_cast<double>(points));
  const bool divided = (norm == Norm::forward) == (direction == Direction::forward);
  return divided ? 1 / static_cast<double>(points) : 1;
}

}  // namespace

struct Plan::State {
  State(Problem given, const detail::Arrays& arrays, const detail::Steps& steps, const Options& options)
      : problem(std::move(given)),
        device(options.device),
        input(operand_of("input", detail::input_type(problem), arrays.input)),
        output(operand_of("output", detail::output_type(problem), arrays.output)),
        points(steps.points),
        engine(make_engine(steps, options)),
        workspace(device, engine ? engine->workspace_bytes() : 0, options.workspace) {}

  void run(Direction direction, InputPointer from, OutputPointer to, Stream stream, WorkspaceView lent) const {
    detail::check_direction(problem.kind, direction);
    const detail::OnDevice current(device);
    input.check(from, device);
    output.check(to, device);
    if (!engine) return;
    if (from.address != to.address) {
      check_apart(input, from.address, output, to.address);
    } else if (problem.placement != Placement::in_place) {
      throw InvalidArgument("the output is the input, but the plan was not made with Placement::in_place");
    }
    workspace.use(lent, stream, [&](void* scratch) {
      engine->run({from.address, to.address, scratch, stream, direction, scale_of(problem.norm, direction, points)});
    });
  }

  Problem problem;
  Device device;
  detail::Operand input;
  detail::Operand output;
  Index points;
  std::unique_ptr<detail::Engine> engine;
  detail::Workspace workspace;
};

Plan::Plan(const Problem& problem, const Options& options)
    : state_(std::make_shared<State>(problem, detail::arrays_of(problem),
                                     detail::decompose(problem, detail::radices_for(options)),
                                     detail::resolved(options))) {}

void Plan::forward(InputPointer input, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  state_->run(Direction::forward, input, output, stream, workspace);
}

void Plan::inverse(InputPointer input, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  state_->run(Direction::inverse, input, output, stream, workspace);
}

const Problem& Plan::problem() const { return state_->problem; }

Device Plan::device() const { return state_->device; }

std::size_t Plan::workspace_bytes() const { return state_->workspace.bytes(); }

std::string Plan::describe() const {
  using detail::name_of;
  using detail::shape_text;
  return detail::concat(name_of(state_->input.type), " ", shape_text(problem().shape), " to ",
                        name_of(state_->output.type), " ", shape_text(output_shape(problem())), ", batch ",
                        problem().batch, ", on ", device().name(), "\n",
                        state_->engine ? state_->engine->describe() : "nothing to compute\n",
                        "workspace: ", workspace_bytes(), " bytes\n");
}

std::ostream& operator<<(std::ostream& stream, const Plan& plan) { return stream << plan.describe(); }

}  // namespace texfft
