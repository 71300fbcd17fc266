#include <texfft/multigpu/executor.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/multigpu/transpose.hpp>

namespace texfft::detail::multi {
namespace {

constexpr Index kSlabAlignment = 256;

/// Chunks of one size share a plan, and so do the two directions.
class TaskMaker {
 public:
  explicit TaskMaker(const Options& options) : options_(options) {}

  Task task_for(const Stage& stage) {
    const auto* compute = std::get_if<Compute>(&stage);
    if (compute == nullptr || compute->bytes == 0) return {};
    if (const auto* transpose = std::get_if<Transpose>(&compute->work)) return transpose_task(*transpose, options_);
    const auto& problem = std::get<Problem>(compute->work);
    Task& task = plans_[{compute->pass, problem.shape, problem.input_strides, problem.placement}];
    if (!task.run) task = transform_task(problem, options_);
    return task;
  }

 private:
  const Options& options_;
  std::map<std::tuple<Pass, Shape, Shape, Placement>, Task> plans_;
};

}  // namespace

void Addresses::bind(const void* input, void* output) {
  (*this)[Slab::input] = static_cast<std::byte*>(const_cast<void*>(input));
  (*this)[Slab::output] = static_cast<std::byte*>(output);
}

SlabWorker::SlabWorker(const Slabs& slabs, std::size_t sharer, const Options& options)
    : name_(options.device.name()),
      scratch_slabs_(slabs.scratch_slabs()),
      slab_bytes_(round_up(slabs.slab_bytes(sharer), kSlabAlignment)),
      scratch_(memory_on(options.device)),
      addresses_{scratch_.memory()} {
  TaskMaker maker(options);
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    if (slabs.problem.kind != Kind::complex && direction != usual_direction(slabs.problem.kind)) continue;
    const auto way = static_cast<int>(direction);
    stages_[way] = stages_of(slabs, sharer, direction);
    for (const Stage& stage : stages_[way]) {
      const Task& task = tasks_[way].emplace_back(maker.task_for(stage));
      workspace_bytes_ = std::max(workspace_bytes_, static_cast<Index>(task.workspace_bytes));
    }
  }
}

void SlabWorker::allocate() {
  scratch_.reserve(scratch_bytes());
  addresses_[Slab::first] = scratch_.data();
  addresses_[Slab::second] = scratch_.data() + slab_bytes_;
  addresses_[Slab::third] = scratch_.data() + 2 * slab_bytes_;
}

void SlabWorker::bind(const void* input, void* output, Stream stream) {
  addresses_.bind(input, output);
  stream_ = stream;
}

void SlabWorker::compute(Direction direction, std::size_t stage) const {
  const Task& task = tasks_[static_cast<int>(direction)][stage];
  if (!task.run) return;
  const auto& compute = std::get<Compute>(stages(direction)[stage]);
  try {
    task.run(direction, addresses_.at(compute.from), addresses_.at(compute.to), stream_,
             {scratch_.data() + scratch_slabs_ * slab_bytes_, static_cast<std::size_t>(workspace_bytes_)});
  } catch (const DeviceError& error) {
    throw DeviceError(name_ + ": " + error.what());
  }
}

void execute(std::span<const SlabWorker> workers, Transport& transport, Direction direction, Only only) {
  const Stages& pattern = workers.front().stages(direction);
  for (std::size_t stage = 0; stage < pattern.size(); ++stage) {
    const bool computes = std::holds_alternative<Compute>(pattern[stage]);
    if (only == (computes ? Only::exchange : Only::compute)) continue;
    if (const auto* wait = std::get_if<Wait>(&pattern[stage])) {
      transport.wait(*wait);
      continue;
    }
    for (std::size_t i = 0; i < workers.size(); ++i) {
      computes ? workers[i].compute(direction, stage)
               : transport.start(i, std::get<Start>(workers[i].stages(direction)[stage]));
    }
  }
}

}  // namespace texfft::detail::multi
