#pragma once

#include <vector>

#include <texfft/multigpu/chunk_ring.hpp>

namespace texfft::detail::multi {

/// Runs work on a team, a ring for each member, wherever the arrays lie.
class Pipeline {
 public:
  Pipeline(Work work, Team& team);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Returns when the output is complete.
  void run(const Operands& operands);

  /// Within `Team::between`. The arrays are split as the team splits them.
  void enqueue(const Operands& operands);

  [[nodiscard]] const Work& work() const { return work_; }

 private:
  void start_all(const Operands& operands, ChunkRing::Waiter waiter);

  Work work_;
  Team& team_;
  std::vector<ChunkRing> rings_;
};

}  // namespace texfft::detail::multi
