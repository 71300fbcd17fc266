#include <texfft/multigpu/pipeline.hpp>

#include <algorithm>

namespace texfft::detail::multi {

Pipeline::Pipeline(Work work, Team& team) : work_(std::move(work)), team_(team) {
  for (const Member& member : team.members()) member.act([&] { rings_.emplace_back(work_, team_, rings_.size()); });
}

void Pipeline::run(const Operands& operands) {
  const auto each_ring = [&](auto action) {
    for (std::size_t i = 0; i < rings_.size(); ++i) team_.members()[i].act([&] { action(rings_[i]); });
  };
  for (const Parts* parts : {&operands.input, &operands.output}) {
    if (parts->front().memory >= 0) team_.meet(parts->front().memory);
  }
  Index rounds = 0;
  each_ring([&](ChunkRing& ring) {
    ring.prepare(operands);
    rounds = std::max(rounds, ring.chunk_count());
  });
  team_.or_drain([&] {
    // Each round brings every ring to the same fraction of its share, so that none starves while the host waits.
    for (Index round = 1; round <= rounds; ++round) {
      each_ring([&](ChunkRing& ring) {
        while (ring.started() * rounds < round * ring.chunk_count()) ring.start_next(operands);
      });
    }
    each_ring([&](ChunkRing& ring) { ring.finish(operands); });
  });
}

}  // namespace texfft::detail::multi
