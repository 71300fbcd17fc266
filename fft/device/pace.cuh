#pragma once

// How the legs of a trailing launch keep in step.
//
// Each leg works through groups of units, `GroupTiles` tiles to a group. Tickets go to the legs in turn, each leg
// `lag_tiles` behind the one before. A counter for each leg and group says how many of its tiles are finished; the host
// clears them before the launch.
//
// The planner sets the lag and the ring so that a block waits only for lower tickets. Those belong to blocks that are
// already running, so no order of scheduling can deadlock.

#include <texfft/fft/device/coalesce.cuh>

namespace texfft::detail {

/// What a ticket stands for.
struct Assignment {
  bool exists;  ///< false before the leg's start and after its end
  int leg;
  int group;
  Share share;
};

/// With `RingGroups` above 0, a group takes the place in scratch of the one that many before it. Every thread of the
/// block calls each function together.
template <int Legs, int GroupUnits, int GroupTiles, int RingGroups>
class Pace {
 public:
  /// Draws the block's ticket, and waits until the leg before has written its group.
  static TEXFFT_DEVICE Assignment start(const Arguments& arguments) {
    if (thread_index() == 0) {
      ticket() = fetch_and_increment(counters(arguments));
      const Assignment drawn = assignment(arguments);
      if (drawn.exists && drawn.leg > 0) await(counter(arguments, drawn.leg - 1, drawn.group));
    }
    block_barrier();
    return assignment(arguments);
  }

  /// Waits until the last leg has read the place that the first is about to overwrite.
  static TEXFFT_DEVICE void await_room(const Arguments& arguments) {
    const int earlier = assignment(arguments).group - RingGroups;
    if (thread_index() == 0 && earlier >= 0) await(counter(arguments, Legs - 1, earlier));
    block_barrier();
  }

  /// Counts the block's tile as finished, with every load and store that it has made.
  static TEXFFT_DEVICE void finish(const Arguments& arguments) {
    block_barrier();
    if (thread_index() == 0)
      release_increment(counter(arguments, assignment(arguments).leg, assignment(arguments).group));
  }

 private:
  /// It stays in shared memory, which spares the registers.
  static TEXFFT_DEVICE unsigned& ticket() { return *reinterpret_cast<unsigned*>(shared_memory()); }

  static TEXFFT_DEVICE Assignment assignment(const Arguments& arguments) {
    const auto leg = static_cast<int>(ticket() % Legs);
    const int turn = static_cast<int>(ticket() / Legs) - leg * arguments.lag_tiles;
    const auto group = static_cast<int>(static_cast<unsigned>(turn) / GroupTiles);
    const Index first = Index{group} * GroupUnits;
    const Index end = GroupUnits == 1 || first + GroupUnits < arguments.units ? first + GroupUnits : arguments.units;
    const Share share = {first, end, static_cast<unsigned>(turn) % GroupTiles};
    return {turn >= 0 && first < arguments.units, leg, group, share};
  }

  static TEXFFT_DEVICE unsigned* counters(const Arguments& arguments) {
    return static_cast<unsigned*>(arguments.arrays[static_cast<int>(Slot::counters)]);
  }

  static TEXFFT_DEVICE unsigned* counter(const Arguments& arguments, int leg, int group) {
    return counters(arguments) + kFirstProgressCounter + Index{group} * Legs + leg;
  }

  static TEXFFT_DEVICE void await(const unsigned* finished) {
    while (acquire_load(finished) < GroupTiles) {
    }
  }
};

// A place in the ring is taken as late, and freed as early, as can be. Holding it for the whole life of both blocks
// starves the ring, and measured over twice as slow.

/// The policy before the first leg's store into a ring.
template <class Pace>
struct AwaitRoom {
  static TEXFFT_DEVICE void apply(auto& worker) { Pace::await_room(worker.block.arguments); }
};

/// Discards the tile that the block has just loaded from a ring, so that L2 need neither keep it nor write it to DRAM.
/// The tile consists of whole cache lines, and no other block reads them.
template <class Where, class Axis>
struct DiscardTile {
  template <class Worker>
  static TEXFFT_DEVICE void apply(Worker& worker) {
    using Tile = typename Worker::Tile;
    using Single = typename Worker::template With<OnePoint>;
    constexpr int kPerCacheLine = 128 / sizeof(typename Tile::Point);
    constexpr int kPerRow = Tile::kLines / kPerCacheLine;
    block_barrier();
    deal<Tile, Tile::kLines * Tile::kLength / kPerCacheLine>([&](unsigned number, int /*turn*/) {
      Seat seat = along_lines<Tile, Tile::kLength>(number * kPerCacheLine);
      if constexpr (Tile::kIn == Order::across_lines)
        seat = {static_cast<int>(number / kPerRow), static_cast<int>(number % kPerRow * kPerCacheLine)};
      const Single single(worker.block, worker.share, seat);
      const auto axis = Axis::template of<typename Tile::Point, Where>(single);
      auto* start = (axis.start + Where::position(single, 0).value() * axis.stride).address;
      // A workspace that the caller lends may start anywhere in a cache line.
      if (single.live && reinterpret_cast<unsigned long>(start) % 128 == 0) discard(start);
    });
  }
};

/// The policy after the last leg's load from a ring.
template <class Pace>
struct FreeRoom {
  static TEXFFT_DEVICE void apply(auto& worker) { Pace::finish(worker.block.arguments); }
};

}  // namespace texfft::detail
