#include <texfft/multigpu/slab_worker.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>

namespace texfft::detail::multi {
namespace {

constexpr Index kSlabAlignment = 256;

/// Every sharer gives each the part of its input that that one's piece reads.
Start halo_exchange(const Cut& cut, const std::vector<Range>& held, const std::vector<Piece>& pieces,
                    std::size_t self) {
  const auto add = [&](std::vector<Transfer>& transfers, std::size_t from, std::size_t to) {
    const auto spot = [&](Slab slab, Range part, Range range) {
      return Spot{slab, (range.begin - part.begin) * cut.inner_bytes(), part.size() * cut.inner_bytes()};
    };
    for (const Overlap& common : overlaps(held[from], pieces[to].input, cut.extent)) {
      transfers.push_back({from, to, spot(Slab::input, held[from], common.held),
                           spot(Slab::first, pieces[to].input, common.wanted), common.held.size() * cut.inner_bytes(),
                           cut.outer});
    }
  };
  Start start;
  for (std::size_t other = 0; other < held.size(); ++other) {
    add(start.sends, self, other);
    if (other != self) add(start.receives, other, self);
  }
  return start;
}

}  // namespace

void Addresses::bind(const void* input, void* output) {
  slabs[static_cast<int>(Slab::input)] = static_cast<std::byte*>(const_cast<void*>(input));
  slabs[static_cast<int>(Slab::output)] = static_cast<std::byte*>(output);
}

SlabWorker::SlabWorker(Device device)
    : name_(device.name()), scratch_(memory_on(device)), addresses_{scratch_.memory()} {}

SlabWorker::SlabWorker(const Slabs& slabs, std::size_t sharer, const Options& options) : SlabWorker(options.device) {
  for (int slab = 0; slab < slabs.scratch_slabs(); ++slab) add_scratch_slab(slabs.slab_bytes(sharer));
  // Chunks of one size share a plan, and so do the two directions.
  std::map<std::tuple<Pass, Shape, Shape, Placement>, Task> plans;
  const auto task_for = [&](const Compute* compute) -> Task {
    if (compute == nullptr || compute->bytes == 0) return {};
    if (const auto* transpose = std::get_if<Transpose>(&compute->work)) return transpose_task(*transpose, options);
    const auto& problem = std::get<Problem>(compute->work);
    Task& task = plans[{compute->pass, problem.shape, problem.input_strides, problem.placement}];
    if (!task.run) task = transform_task(problem, options);
    return task;
  };
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    if (slabs.problem.kind != Kind::complex && direction != usual_direction(slabs.problem.kind)) continue;
    for (const Stage& stage : stages_of(slabs, sharer, direction))
      add_stage(direction, stage, task_for(std::get_if<Compute>(&stage)));
  }
}

SlabWorker::SlabWorker(const Work& work, const std::vector<double>& weights, std::size_t sharer, const Options& options)
    : SlabWorker(options.device) {
  std::vector<Piece> pieces;
  for (const Range kept : split(work.output.extent, weights)) {
    pieces.push_back(work.output.bytes(kept) > 0 ? piece_for(kept, work.halo) : Piece{});
  }
  const Piece piece = pieces[sharer];
  const Task task = piece.kept.size() > 0 ? work.make_task(piece, options) : Task{};
  if (!work.halo) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      add_stage(direction, Compute{Pass::rows, piece, {Slab::input}, {Slab::output}}, task);
    }
    return;
  }
  const auto crop = [piece, cut = work.output, memory = scratch_.memory()](Direction, const void* from, void* to,
                                                                           Stream stream, WorkspaceView) {
    copy_block(block_of(cut, {piece.kept, to, memory}, piece.kept),
               block_of(cut, {piece.computed, from, memory}, piece.kept), stream);
  };
  add_scratch_slab(work.input.bytes(piece.input));
  add_scratch_slab(work.output.bytes(piece.computed));
  add_stage(Direction::forward, halo_exchange(work.input, split(work.input.extent, weights), pieces, sharer));
  add_stage(Direction::forward, Wait{1});
  add_stage(Direction::forward, Compute{Pass::rows, piece, {Slab::first}, {Slab::second}}, task);
  add_stage(Direction::forward, Compute{Pass::rows, piece, {Slab::second}, {Slab::output}}, {.run = crop});
}

void SlabWorker::add_scratch_slab(Index bytes) {
  scratch_starts_.push_back(scratch_starts_.back() + round_up(bytes, kSlabAlignment));
}

void SlabWorker::add_stage(Direction direction, Stage stage, Task task) {
  workspace_bytes_ = std::max(workspace_bytes_, static_cast<Index>(task.workspace_bytes));
  stages_[static_cast<int>(direction)].push_back(std::move(stage));
  tasks_[static_cast<int>(direction)].push_back(std::move(task));
}

void SlabWorker::allocate() {
  scratch_.reserve(scratch_bytes());
  for (int i = 0; i + 1 < std::ssize(scratch_starts_); ++i) {
    addresses_.slabs[static_cast<int>(Slab::first) + i] = scratch_.data() + scratch_starts_[i];
  }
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
             {scratch_.data() + scratch_starts_.back(), static_cast<std::size_t>(workspace_bytes_)});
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
