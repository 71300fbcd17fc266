#pragma once

#include <optional>
#include <vector>

#include <texfft/multigpu/operands.hpp>
#include <texfft/multigpu/slab_worker.hpp>
#include <texfft/multigpu/team.hpp>

namespace texfft::detail::multi {

/// Runs one transform by slabs on a team, with peer copies as its transport. A member's kernels run on its compute
/// stream, and it pushes its blocks into the others' slabs on its download stream. The host only enqueues.
class SlabTeam final : private Transport {
 public:
  SlabTeam(Slabs slabs, const Team& team);

  /// Returns when the output is complete. An array that is not split as the team splits it is copied first.
  void run(const Operands& operands, Only only = Only::everything);

  /// Within `Team::between`. The arrays are split as the team splits them.
  void enqueue(const Operands& operands);

  [[nodiscard]] const Slabs& slabs() const { return slabs_; }

 private:
  void start(std::size_t worker, const Start& start) override;
  void wait(const Wait& wait) override;

  Parts stand_in(const Cut& cut);
  void bind(const Parts& input, const Parts& output);

  Slabs slabs_;
  const Team& team_;
  std::vector<SlabWorker> workers_;
  std::vector<std::vector<Event>> sent_;  ///< for each start, and each member
  std::optional<ShardedArray> signal_;    ///< stand-ins for arrays that are elsewhere
  std::optional<ShardedArray> spectrum_;
};

}  // namespace texfft::detail::multi
