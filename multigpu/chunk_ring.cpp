#include <texfft/multigpu/chunk_ring.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>

namespace texfft::detail::multi {
namespace {

/// Filling and draining the pipeline each cost the time of one chunk.
constexpr Index kChunksPerShare = 64;
constexpr Index kSmallestChunk = Index{2} << 20;
/// A stretch this many filters long wastes little on its halo.
constexpr Index kFiltersPerStretch = 8;
constexpr Index kSlotAlignment = 256;

}  // namespace

ChunkRing::ChunkRing(const Work& work, const Team& team, std::size_t index)
    : work_(work),
      member_(team.members()[index]),
      index_(index),
      first_on_gpu_(&*std::ranges::find(team.members(), member_.gpu, &Member::gpu) == &member_),
      share_(split(work.output.extent, team.weights())[index]),
      device_(member_.gpu) {
  for (Events& events : events_) events = {make_event(member_.gpu), make_event(member_.gpu), make_event(member_.gpu)};
}

/// The address of `range` if the member holds it in one run: in its own shard, or in a whole array on its GPU. Such an
/// array belongs to the first member there, so that a GPU listed twice behaves as two.
std::byte* ChunkRing::held(const Parts& parts, const Cut& cut, Range range) const {
  if (parts.size() == 1 ? !first_on_gpu_ : index_ >= parts.size()) return nullptr;
  const Part& part = parts[parts.size() == 1 ? 0 : index_];
  if (part.memory != member_.gpu || !part.range.contains(range)) return nullptr;
  const ByteBlock block = block_of(cut, part, range);
  return block.contiguous() ? block.address : nullptr;
}

ChunkRing::Chunk ChunkRing::chunk_for(Range kept, const Operands& operands) const {
  const Piece piece = piece_for(kept, work_.halo);
  return {piece, held(operands.input, work_.input, piece.input),
          piece.computed == kept ? held(operands.output, work_.output, kept) : nullptr};
}

/// A share that needs no copy is one chunk.
Index ChunkRing::first_size(const Operands& operands) const {
  const Chunk whole = chunk_for(share_, operands);
  if (whole.input != nullptr && whole.output != nullptr) return share_.size();
  const Index unit = std::max(work_.input.bytes({0, 1}), work_.output.bytes({0, 1}));
  const Index bytes = std::clamp(unit * share_.size() / kChunksPerShare, kSmallestChunk, kLargestChunk);
  return std::min(share_.size(), std::max(bytes / unit, work_.halo ? kFiltersPerStretch * work_.halo->taps : 1));
}

const Task& ChunkRing::task_for(const Piece& piece) {
  const std::pair key(piece.input.size(), work_.tasks_differ ? piece.input.begin : 0);
  if (!tasks_.contains(key)) tasks_.emplace(key, work_.make_task(piece, member_.options));
  return tasks_.at(key);
}

/// Lays the share out in chunks of `size`, and says whether they are within the budget.
bool ChunkRing::fits(Index size, Index slots, const Operands& operands) {
  const auto grow = [](Index& most, Index bytes) { most = std::max(most, round_up(bytes, kSlotAlignment)); };
  chunks_.clear();
  slots_ = {.count = std::min(slots, ceil_div(share_.size(), size))};
  for (const Range kept : chunks_of(share_, size)) {
    const Chunk& chunk = chunks_.emplace_back(chunk_for(kept, operands));
    if (chunk.input == nullptr) grow(slots_.input_bytes, work_.input.bytes(chunk.piece.input));
    if (chunk.output == nullptr) grow(slots_.output_bytes, work_.output.bytes(chunk.piece.computed));
  }
  for (Chunk& chunk : chunks_) {
    if (slots_.bytes() > member_.budget) break;
    chunk.task = &task_for(chunk.piece);
    grow(slots_.workspace_bytes, static_cast<Index>(chunk.task->workspace_bytes));
  }
  return slots_.bytes() <= member_.budget;
}

/// A lone chunk overlaps with nothing, and may be too large to pin.
bool ChunkRing::bounces(const Parts& parts) const { return parts.front().memory == kPageable && chunks_.size() > 1; }

void ChunkRing::prepare(const Operands& operands) {
  started_ = 0;
  chunks_.clear();
  if (work_.output.bytes(share_) == 0) return;
  // A tight budget shortens the chunks, and only then gives up slots, and with them the overlap.
  const Index shortest = work_.halo ? work_.halo->taps : 1;
  Index size = first_size(operands);
  for (Index slots = kSlots; !fits(size, slots, operands);) {
    if (size > shortest) {
      size = std::max(shortest, size / 2);
    } else if (--slots == 0) {
      member_.require_room(slots_.bytes(), work_.halo ? "the shortest stretch" : "one row");
    }
  }
  device_.reserve(slots_.bytes());
  if (bounces(operands.input) || bounces(operands.output)) pinned_.reserve(slots_.start(slots_.count));
}

Part ChunkRing::input_slot(const Store& store, Index chunk) const {
  return {chunks_[chunk].piece.input, store.data() + slots_.start(chunk % slots_.count), store.memory()};
}

Part ChunkRing::output_slot(const Store& store, Index chunk, Range range) const {
  return {range, store.data() + slots_.start(chunk % slots_.count) + slots_.input_bytes, store.memory()};
}

void ChunkRing::gather(Index chunk, const Parts& input) const {
  const Part slot = input_slot(device_, chunk);
  const Part landing = bounces(input) ? input_slot(pinned_, chunk) : slot;
  for (const Part& part : input) copy_common(work_.input, landing, part, member_.upload.get());
  if (!bounces(input)) return;
  copy_block(block_of(work_.input, slot, slot.range), block_of(work_.input, landing, slot.range), member_.upload.get());
}

void ChunkRing::scatter(Index chunk, const Parts& output) const {
  const Piece& piece = chunks_[chunk].piece;
  const Part slot = output_slot(device_, chunk, piece.computed);
  for (const Part& part : bounces(output) ? Parts{output_slot(pinned_, chunk, piece.kept)} : output) {
    for (const Overlap& common : overlaps(part.range, piece.kept, work_.output.extent)) {
      copy_block(block_of(work_.output, part, common.held), block_of(work_.output, slot, common.held),
                 member_.download.get());
    }
  }
}

void ChunkRing::retire(Index chunk, const Parts& output) const {
  check(cudaEventSynchronize(events_[chunk % slots_.count].done.get()), "waiting for a chunk");
  if (!bounces(output)) return;
  copy_common(work_.output, output.front(), output_slot(pinned_, chunk, chunks_[chunk].piece.kept), nullptr);
}

void ChunkRing::start_next(const Operands& operands, Waiter waiter) {
  const Index next = started_++;
  const Chunk& chunk = chunks_[next];
  const Events& events = events_[next % slots_.count];
  if (next >= slots_.count && waiter == Waiter::host) {
    retire(next - slots_.count, operands.output);
  } else if (next >= slots_.count) {
    await((chunk.input == nullptr ? member_.upload : member_.compute).get(), events.done);
  }

  if (chunk.input == nullptr) {
    gather(next, operands.input);
    record(events.uploaded, member_.upload.get());
    await(member_.compute.get(), events.uploaded);
  }
  std::byte* const slot = device_.data() + slots_.start(next % slots_.count);
  const std::byte* input = chunk.input != nullptr ? chunk.input : slot;
  std::byte* output = chunk.output != nullptr ? chunk.output : slot + slots_.input_bytes;
  chunk.task->run(operands.direction, input, output, member_.compute.get(),
                  {device_.data() + slots_.start(slots_.count), static_cast<std::size_t>(slots_.workspace_bytes)});
  if (chunk.output != nullptr) return record(events.done, member_.compute.get());

  record(events.computed, member_.compute.get());
  await(member_.download.get(), events.computed);
  scatter(next, operands.output);
  record(events.done, member_.download.get());
}

void ChunkRing::finish(const Operands& operands) {
  for (Index chunk = std::max<Index>(0, started_ - slots_.count); chunk < started_; ++chunk) {
    retire(chunk, operands.output);
  }
}

}  // namespace texfft::detail::multi
