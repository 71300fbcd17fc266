#include <texfft/multigpu/slab_team.hpp>

namespace texfft::detail::multi {

SlabTeam::SlabTeam(Slabs slabs, const Team& team) : slabs_(std::move(slabs)), team_(team) {
  team.each([&](const Member& member, std::size_t i) {
    SlabWorker& worker = workers_.emplace_back(slabs_, i, member.options);
    member.require_room(worker.scratch_bytes(), "its slab");
    worker.allocate();
    sent_.resize(std::max(starts_in(worker.stages(Direction::forward)).size(),
                          starts_in(worker.stages(Direction::inverse)).size()));
    for (std::vector<Event>& events : sent_) events.push_back(make_event(member.gpu));
  });
}

/// Where signal and spectrum are split alike, one array stands in for both.
Parts SlabTeam::stand_in(const Cut& cut) {
  std::optional<ShardedArray>& array = cut == slabs_.signal ? signal_ : spectrum_;
  if (!array) {
    const auto bytes = [&](const Cut& of, std::size_t i) { return of.bytes(split(of.extent, team_.weights())[i]); };
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      const Index spectrum = slabs_.spectrum == slabs_.signal ? 0 : bytes(slabs_.spectrum, i);
      team_.members()[i].require_room(workers_[i].scratch_bytes() + bytes(slabs_.signal, i) + spectrum, "its slab");
    }
    array.emplace(cut, team_);
  }
  return parts_of(*array, cut, "slab");
}

void SlabTeam::bind(const Parts& input, const Parts& output) {
  for (std::size_t i = 0; i < workers_.size(); ++i) {
    workers_[i].bind(input[i].address, const_cast<void*>(output[i].address), team_.members()[i].compute.get());
  }
}

void SlabTeam::start(std::size_t worker, const Start& start) {
  const Member& member = team_.members()[worker];
  member.act([&] {
    order(member.compute.get(), member.download.get(), member.mark);
    for (const Transfer& transfer : start.sends) {
      copy_block(workers_[transfer.to].addresses().block(transfer, transfer.target),
                 workers_[worker].addresses().block(transfer, transfer.source), member.download.get());
    }
    record(sent_[start.number][worker], member.download.get());
  });
}

void SlabTeam::wait(const Wait& wait) { team_.join(sent_[wait.starts - 1], &Member::compute); }

void SlabTeam::run(const Operands& operands, Only only) {
  const auto [from, to, kind] = slabs_.cuts().in(operands.direction);
  const bool input_here = team_.holds(operands.input, from);
  const bool output_here = team_.holds(operands.output, to);
  const Parts input = input_here ? operands.input : stand_in(from);
  const Parts output = output_here ? operands.output : stand_in(to);

  if (!input_here) copy_parts(from, input, operands.input);
  bind(input, output);
  team_.or_drain([&] {
    execute(workers_, *this, operands.direction, only);
    team_.finish();
  });
  if (!output_here) copy_parts(to, operands.output, output);
}

void SlabTeam::enqueue(const Operands& operands) {
  bind(operands.input, operands.output);
  // A member may write into another's slabs only when that one has left its last call, and the caller's kernels.
  team_.join(&Member::compute, &Member::download);
  execute(workers_, *this, operands.direction);
}

}  // namespace texfft::detail::multi
