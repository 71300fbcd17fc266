#include <texfft/multigpu/pipeline.hpp>

#include <algorithm>

namespace texfft::detail::multi {

Pipeline::Pipeline(Work work, Team& team) : work_(std::move(work)), team_(team) {
  for (const Member& member : team.members()) member.act([&] { rings_.emplace_back(work_, team_, rings_.size()); });
}

void Pipeline::start_all(const Operands& operands, ChunkRing::Waiter waiter) {
  Index rounds = 0;
  team_.each([&](const Member&, std::size_t i) {
    rings_[i].prepare(operands);
    rounds = std::max(rounds, rings_[i].chunk_count());
  });
  // Each round brings every ring to the same fraction of its share, so that none starves while the host waits.
  for (Index round = 1; round <= rounds; ++round) {
    team_.each([&](const Member&, std::size_t i) {
      while (rings_[i].started() * rounds < round * rings_[i].chunk_count()) rings_[i].start_next(operands, waiter);
    });
  }
}

void Pipeline::run(const Operands& operands) {
  for (const Parts* parts : {&operands.input, &operands.output}) {
    if (parts->front().memory >= 0) team_.meet(parts->front().memory);
  }
  team_.or_drain([&] {
    start_all(operands, ChunkRing::Waiter::host);
    team_.each([&](const Member&, std::size_t i) { rings_[i].finish(operands); });
  });
}

void Pipeline::enqueue(const Operands& operands) {
  // Rows stay on their compute streams. Halos are read from other members, who must have written them, and must keep
  // them until they have been read.
  if (work_.halo) team_.join(&Member::compute, &Member::upload);
  start_all(operands, ChunkRing::Waiter::streams);
  if (!work_.halo) return;
  team_.each(
      [](const Member& member, std::size_t) { order(member.download.get(), member.compute.get(), member.mark); });
  team_.join(&Member::upload, &Member::compute);
}

}  // namespace texfft::detail::multi
