#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include <texfft/multigpu/operands.hpp>
#include <texfft/multigpu/team.hpp>
#include <texfft/multigpu/work.hpp>

namespace texfft::detail::multi {

/// Past this size a chunk gains nothing: its copies take a hundred times what it costs to start them.
inline constexpr Index kLargestChunk = Index{32} << 20;

/// One member's share of some work, passed chunk by chunk through a ring of slots:
///
///     upload stream:    gather the chunk's input into the slot
///     compute stream:   run its task
///     download stream:  scatter what it keeps
///
/// Events order the three, and a slot's next chunk waits for its last. What the member
/// holds itself is used where it lies. Pageable memory passes through a pinned twin of the slot.
///
/// The member's GPU must be current.
class ChunkRing {
 public:
  /// The member is the team's `index`-th.
  ChunkRing(const Work& work, const Team& team, std::size_t index);

  /// Makes the tasks and the memory for a call. Enqueues nothing.
  void prepare(const Operands& operands);

  [[nodiscard]] Index chunk_count() const { return std::ssize(chunks_); }
  [[nodiscard]] Index started() const { return started_; }

  /// Who waits for a slot to come free. Streams cannot wait for what the host copies, and so not with pageable arrays.
  enum class Waiter { host, streams };

  void start_next(const Operands& operands, Waiter waiter);
  /// Waits for the chunks that are under way.
  void finish(const Operands& operands);

 private:
  /// One chunk in each stream, and one more so that no stream waits for the host.
  static constexpr Index kSlots = 4;

  struct Chunk {
    Piece piece;
    std::byte* input = nullptr;  ///< where it lies, or null if it goes through a slot
    std::byte* output = nullptr;
    const Task* task = nullptr;
  };

  struct Events {
    Event uploaded;
    Event computed;
    Event done;
  };

  /// The member's memory is `count` slots, each an input and then an output, and after them the workspace.
  struct Slots {
    Index count = 0;
    Index input_bytes = 0;
    Index output_bytes = 0;
    Index workspace_bytes = 0;

    [[nodiscard]] Index start(Index slot) const { return slot * (input_bytes + output_bytes); }
    [[nodiscard]] Index bytes() const { return start(count) + workspace_bytes; }
  };

  [[nodiscard]] std::byte* held(const Parts& parts, const Cut& cut, Range range) const;
  [[nodiscard]] Chunk chunk_for(Range kept, const Operands& operands) const;
  [[nodiscard]] Index first_size(const Operands& operands) const;
  bool fits(Index size, Index slots, const Operands& operands);
  const Task& task_for(const Piece& piece);
  [[nodiscard]] bool bounces(const Parts& parts) const;

  [[nodiscard]] Part input_slot(const Store& store, Index chunk) const;
  [[nodiscard]] Part output_slot(const Store& store, Index chunk, Range range) const;
  void gather(Index chunk, const Parts& input) const;
  void scatter(Index chunk, const Parts& output) const;
  void retire(Index chunk, const Parts& output) const;

  const Work& work_;
  const Member& member_;
  std::size_t index_;
  bool first_on_gpu_;
  Range share_;
  std::array<Events, kSlots> events_;
  std::map<std::pair<Index, Index>, Task> tasks_;  ///< by the size of their input and, if tasks differ, its start
  Store device_;
  Store pinned_{kPinned};

  std::vector<Chunk> chunks_;
  Slots slots_;
  Index started_ = 0;
};

}  // namespace texfft::detail::multi
