// MultiPlan and MultiConvolver, which are two faces of one job on a team.

#include <algorithm>
#include <mutex>

#include <texfft/core/text.hpp>
#include <texfft/multigpu/multi_convolver.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/multigpu/pipeline.hpp>
#include <texfft/multigpu/slab_team.hpp>

namespace texfft {

using detail::Direction;
using detail::multi::TeamJob;

class detail::multi::TeamJob {
 public:
  TeamJob(const Problem& problem, const GpuList& gpus, const Options& options, Spectrum spectrum, int chunks)
      : team_(gpus, options), in_place_(problem.placement == Placement::in_place) {
    if (const auto slabs = slabs_of(problem, team_.weights(), spectrum, Driver::one_thread, chunks)) {
      cuts_ = by_slabs_.emplace(*slabs, team_).slabs().cuts();
    } else {
      cuts_ = by_pieces_.emplace(transform_work(problem), team_).work();
    }
  }

  TeamJob(const Convolution& convolution, InputPointer filter, const GpuList& gpus, const Options& options)
      : team_(gpus, options), input_role_("signal") {
    cuts_ =
        by_pieces_.emplace(convolution_work(convolution, filter, std::ssize(gpus.gpus), longest_row()), team_).work();
  }

  template <class Input, class Output>
  void run(Direction direction, const Input& input, const Output& output) {
    const Operands operands = operands_of(direction, input, output);
    const std::scoped_lock lock(mutex_);
    team_.settle(operands);
    by_pieces_ ? by_pieces_->run(operands) : by_slabs_->run(operands);
  }

  void enqueue(Direction direction, const ShardedArray& input, const ShardedArray& output,
               const std::vector<Stream>& streams) {
    const Operands operands = operands_of(direction, input, output);
    const std::scoped_lock lock(mutex_);
    team_.between(streams, operands, cuts_.in(direction),
                  [&] { by_pieces_ ? by_pieces_->enqueue(operands) : by_slabs_->enqueue(operands); });
  }

  [[nodiscard]] ShardedArray make_input() const { return {cuts_.input, team_}; }
  [[nodiscard]] ShardedArray make_output() const { return {cuts_.output, team_}; }

  std::string describe() {
    const std::scoped_lock lock(mutex_);
    if (by_pieces_)
      return (by_pieces_->work().halo ? "by stretches with halos\n" : "by rows\n") + team_.describe(cuts_.output);
    const Slabs& slabs = by_slabs_->slabs();
    return concat("by slabs\n", slabs.is_long() ? "folded to " : "", slabs.height, " rows and ", slabs.width,
                  " columns, in ", slabs.chunks, slabs.chunks == 1 ? " chunk\n" : " chunks\n",
                  team_.describe(slabs.signal));
  }

 private:
  /// A row must leave room for a ring of slots, each with an input and an output, and for a workspace.
  [[nodiscard]] Index longest_row() const {
    constexpr Index kRowsInBudget = 16;
    const Index budget = std::ranges::min_element(team_.members(), {}, &Member::budget)->budget;
    return std::min(kLargestChunk, budget / kRowsInBudget);
  }

  template <class Input, class Output>
  Operands operands_of(Direction direction, const Input& input, const Output& output) const {
    const Cuts cuts = cuts_.in(direction);
    Operands operands = {parts_of(input, cuts.input, input_role_), parts_of(output, cuts.output, "output"), direction};
    admit(operands, cuts, in_place_);
    return operands;
  }

  Team team_;
  bool in_place_ = false;
  std::string_view input_role_ = "input";
  Cuts cuts_;
  std::optional<Pipeline> by_pieces_;
  std::optional<SlabTeam> by_slabs_;
  std::mutex mutex_;
};

MultiPlan::MultiPlan(const Problem& problem, const GpuList& gpus, const Options& options, Spectrum spectrum, int chunks)
    : job_(std::make_shared<TeamJob>(problem, gpus, options, spectrum, chunks)) {}

void MultiPlan::forward(InputPointer input, OutputPointer output) const {
  job_->run(Direction::forward, input, output);
}

void MultiPlan::inverse(InputPointer input, OutputPointer output) const {
  job_->run(Direction::inverse, input, output);
}

void MultiPlan::forward(const ShardedArray& input, const ShardedArray& output) const {
  job_->run(Direction::forward, input, output);
}

void MultiPlan::inverse(const ShardedArray& input, const ShardedArray& output) const {
  job_->run(Direction::inverse, input, output);
}

void MultiPlan::forward(const ShardedArray& input, const ShardedArray& output,
                        const std::vector<Stream>& streams) const {
  job_->enqueue(Direction::forward, input, output, streams);
}

void MultiPlan::inverse(const ShardedArray& input, const ShardedArray& output,
                        const std::vector<Stream>& streams) const {
  job_->enqueue(Direction::inverse, input, output, streams);
}

ShardedArray MultiPlan::make_input() const { return job_->make_input(); }

ShardedArray MultiPlan::make_output() const { return job_->make_output(); }

std::string MultiPlan::describe() const { return job_->describe(); }

MultiConvolver::MultiConvolver(const Convolution& convolution, InputPointer filter, const GpuList& gpus,
                               const Options& options)
    : job_(std::make_shared<TeamJob>(convolution, filter, gpus, options)) {}

void MultiConvolver::execute(InputPointer signal, OutputPointer output) const {
  job_->run(Direction::forward, signal, output);
}

void MultiConvolver::execute(const ShardedArray& signal, const ShardedArray& output) const {
  job_->run(Direction::forward, signal, output);
}

void MultiConvolver::execute(const ShardedArray& signal, const ShardedArray& output,
                             const std::vector<Stream>& streams) const {
  job_->enqueue(Direction::forward, signal, output, streams);
}

ShardedArray MultiConvolver::make_input() const { return job_->make_input(); }

ShardedArray MultiConvolver::make_output() const { return job_->make_output(); }

std::string MultiConvolver::describe() const { return job_->describe(); }

}  // namespace texfft
