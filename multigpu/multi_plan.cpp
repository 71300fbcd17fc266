#include <texfft/multigpu/multi_plan.hpp>

#include <mutex>

#include <texfft/core/text.hpp>
#include <texfft/fft/graph/operand.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/multigpu/pipeline.hpp>
#include <texfft/multigpu/slab_team.hpp>

namespace texfft {

namespace multi = detail::multi;
using detail::Direction;

namespace {

std::string describe_slabs(const multi::Slabs& slabs) {
  return detail::concat("by slabs\n", slabs.is_long() ? "folded to " : "", slabs.height, " rows and ", slabs.width,
                        " columns, in ", slabs.chunks, slabs.chunks == 1 ? " chunk\n" : " chunks\n");
}

}  // namespace

struct MultiPlan::State {
  State(Problem given, const GpuList& gpus, const Options& options, Spectrum spectrum, int chunks)
      : problem(std::move(given)), team(gpus, options) {
    if (auto slabs = multi::slabs_of(problem, team.weights(), spectrum, multi::Driver::one_thread, chunks)) {
      by_slabs.emplace(std::move(*slabs), team);
    } else {
      by_rows.emplace(multi::transform_work(problem), team);
    }
  }

  [[nodiscard]] const multi::Cut& input(Direction direction) const {
    return by_rows ? by_rows->work().input : by_slabs->slabs().input(direction);
  }

  [[nodiscard]] const multi::Cut& output(Direction direction) const {
    return by_rows ? by_rows->work().output : by_slabs->slabs().output(direction);
  }

  template <class Input, class Output>
  multi::Operands operands_of(Direction direction, const Input& from, const Output& to) const {
    detail::check_direction(problem.kind, direction);
    multi::Operands operands = {parts_of(from, input(direction), "input"), parts_of(to, output(direction), "output"),
                                direction};
    admit(operands, input(direction), output(direction), problem.placement == Placement::in_place);
    return operands;
  }

  template <class Input, class Output>
  void run(Direction direction, const Input& from, const Output& to) {
    const multi::Operands operands = operands_of(direction, from, to);
    const std::scoped_lock lock(mutex);
    team.settle(operands);
    by_rows ? by_rows->run(operands) : by_slabs->run(operands);
  }

  void enqueue(Direction direction, const ShardedArray& from, const ShardedArray& to,
               const std::vector<Stream>& streams) {
    const multi::Operands operands = operands_of(direction, from, to);
    const std::scoped_lock lock(mutex);
    team.between(streams, operands, input(direction), output(direction),
                 [&] { by_rows ? by_rows->enqueue(operands) : by_slabs->enqueue(operands); });
  }

  Problem problem;
  multi::Team team;
  std::optional<multi::Pipeline> by_rows;
  std::optional<multi::SlabTeam> by_slabs;
  std::mutex mutex;
};

MultiPlan::MultiPlan(const Problem& problem, const GpuList& gpus, const Options& options, Spectrum spectrum, int chunks)
    : state_(std::make_shared<State>(problem, gpus, options, spectrum, chunks)) {}

void MultiPlan::forward(InputPointer input, OutputPointer output) const {
  state_->run(Direction::forward, input, output);
}

void MultiPlan::inverse(InputPointer input, OutputPointer output) const {
  state_->run(Direction::inverse, input, output);
}

void MultiPlan::forward(const ShardedArray& input, const ShardedArray& output) const {
  state_->run(Direction::forward, input, output);
}

void MultiPlan::inverse(const ShardedArray& input, const ShardedArray& output) const {
  state_->run(Direction::inverse, input, output);
}

void MultiPlan::forward(const ShardedArray& input, const ShardedArray& output,
                        const std::vector<Stream>& streams) const {
  state_->enqueue(Direction::forward, input, output, streams);
}

void MultiPlan::inverse(const ShardedArray& input, const ShardedArray& output,
                        const std::vector<Stream>& streams) const {
  state_->enqueue(Direction::inverse, input, output, streams);
}

ShardedArray MultiPlan::make_input() const {
  return {state_->input(multi::usual_direction(state_->problem.kind)), state_->team};
}

ShardedArray MultiPlan::make_output() const {
  return {state_->output(multi::usual_direction(state_->problem.kind)), state_->team};
}

std::string MultiPlan::describe() const {
  const std::scoped_lock lock(state_->mutex);
  const std::string method = state_->by_rows ? "by rows\n" : describe_slabs(state_->by_slabs->slabs());
  return method + state_->team.describe(state_->input(Direction::forward));
}

}  // namespace texfft
