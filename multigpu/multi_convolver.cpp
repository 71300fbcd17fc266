#include <texfft/multigpu/multi_convolver.hpp>

#include <algorithm>
#include <mutex>

#include <texfft/multigpu/pipeline.hpp>

namespace texfft {
namespace {

namespace multi = detail::multi;

/// A row must leave room for a ring of slots, each with an input and an output, and for a workspace.
Index longest_row(const multi::Team& team) {
  constexpr Index kRowsInBudget = 16;
  const Index budget = std::ranges::min_element(team.members(), {}, &multi::Member::budget)->budget;
  return std::min(multi::kLargestChunk, budget / kRowsInBudget);
}

}  // namespace

struct MultiConvolver::State {
  State(const Convolution& convolution, InputPointer filter, const GpuList& gpus, const Options& options)
      : team(gpus, options),
        pipeline(multi::convolution_work(convolution, filter, std::ssize(gpus.gpus), longest_row(team)), team) {}

  template <class Input, class Output>
  multi::Operands operands_of(const Input& signal, const Output& output) const {
    const multi::Work& work = pipeline.work();
    multi::Operands operands = {parts_of(signal, work.input, "signal"), parts_of(output, work.output, "output")};
    admit(operands, work.input, work.output, /*in_place=*/false);
    return operands;
  }

  template <class Input, class Output>
  void run(const Input& signal, const Output& output) {
    const multi::Operands operands = operands_of(signal, output);
    const std::scoped_lock lock(mutex);
    team.settle(operands);
    pipeline.run(operands);
  }

  void enqueue(const ShardedArray& signal, const ShardedArray& output, const std::vector<Stream>& streams) {
    const multi::Operands operands = operands_of(signal, output);
    const std::scoped_lock lock(mutex);
    team.between(streams, operands, pipeline.work().input, pipeline.work().output, [&] { pipeline.enqueue(operands); });
  }

  multi::Team team;
  multi::Pipeline pipeline;
  std::mutex mutex;
};

MultiConvolver::MultiConvolver(const Convolution& convolution, InputPointer filter, const GpuList& gpus,
                               const Options& options)
    : state_(std::make_shared<State>(convolution, filter, gpus, options)) {}

void MultiConvolver::execute(InputPointer signal, OutputPointer output) const { state_->run(signal, output); }

void MultiConvolver::execute(const ShardedArray& signal, const ShardedArray& output) const {
  state_->run(signal, output);
}

void MultiConvolver::execute(const ShardedArray& signal, const ShardedArray& output,
                             const std::vector<Stream>& streams) const {
  state_->enqueue(signal, output, streams);
}

ShardedArray MultiConvolver::make_input() const { return {state_->pipeline.work().input, state_->team}; }

ShardedArray MultiConvolver::make_output() const { return {state_->pipeline.work().output, state_->team}; }

std::string MultiConvolver::describe() const {
  const std::scoped_lock lock(state_->mutex);
  const multi::Work& work = state_->pipeline.work();
  return (work.halo ? "by stretches with halos\n" : "by rows\n") + state_->team.describe(work.output);
}

}  // namespace texfft
