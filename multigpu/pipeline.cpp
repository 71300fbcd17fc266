#include <texfft/multigpu/pipeline.hpp>

#include <algorithm>

namespace texfft::detail::multi {

Pipeline::Pipeline(Work work, Team& team) : work_(std::move(work)), team_(team) {
  for (const Member& member : team.members()) member.act([&] { rings_.emplace_back(work_, team_, rings_.size()); });
}

template <class Action>
void Pipeline::each_ring(Action action) {
  for (std::size_t i = 0; i < rings_.size(); ++i) team_.members()[i].act([&] { action(rings_[i]); });
}

void Pipeline::start_all(const Operands& operands, ChunkRing::Waiter waiter) {
  Index rounds = 0;
  each_ring([&](ChunkRing& ring) {
    ring.prepare(operands);
    rounds = std::max(rounds, ring.chunk_count());
  });
  // Each round brings every ring to the same fraction of its share, so that none starves while the host waits.
  for (Index round = 1; round <= rounds; ++round) {
    each_ring([&](ChunkRing& ring) {
      while (ring.started() * rounds < round * ring.chunk_count()) ring.start_next(operands, waiter);
    });
  }
}

void Pipeline::run(const Operands& operands) {
  for (const Parts* parts : {&operands.input, &operands.output}) {
    if (parts->front().memory >= 0) team_.meet(parts->front().memory);
  }
  team_.or_drain([&] {
    start_all(operands, ChunkRing::Waiter::host);
    each_ring([&](ChunkRing& ring) { ring.finish(operands); });
  });
}

void Pipeline::enqueue(const Operands& operands) {
  // Rows stay on their compute streams. Halos are read from other members, who must have written them, and must keep
  // them until they have been read.
  if (work_.halo) team_.join(&Member::compute, &Member::upload);
  start_all(operands, ChunkRing::Waiter::streams);
  if (!work_.halo) return;
  for (const Member& member : team_.members())
    member.act([&] { order(member.download.get(), member.compute.get(), member.mark); });
  team_.join(&Member::upload, &Member::compute);
}

}  // namespace texfft::detail::multi
