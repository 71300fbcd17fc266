#pragma once

// A pass is a list of policies that act in turn on a thread's points: a load, radix-2 stages, a store, and between them
// whatever the problem needs. A policy is a struct with `static void apply(auto& worker)`, which every thread of the
// block calls together.

#include <texfft/fft/device/address.cuh>
#include <texfft/fft/device/block_fft.cuh>

namespace texfft::detail {

/// What the passes of one block share.
template <class ArgumentsType, class Twiddles>
struct Block {
  const ArgumentsType& arguments;
  Twiddles twiddles;
  Exchange exchange;
  int handovers = 0;  ///< across the cluster, so far
};

/// The block's share of a launch, counted in points: it starts at `first`, and lanes from `end` on have no line.
struct Share {
  LineNumber first;
  LineNumber end;
  bool ragged;  ///< false promises that every lane has a line
};

/// A line's number as `first + ahead`, which have no bit in common. `ahead` is a constant, and costs no arithmetic.
struct LineSum {
  unsigned first;
  unsigned ahead;
};

/// Lane c of a tile takes the c-th line of the block's share. In every order of lines, `number` undoes `line`.
struct LinesInOrder {
  static TEXFFT_DEVICE LineNumber line(LineNumber number) { return number; }
  static TEXFFT_DEVICE LineSum number(LineSum line) { return line; }
};

/// One thread in one pass.
template <class TileType, class LineOrder, class BlockType>
struct Worker {
  using Tile = TileType;
  using Lines = LineOrder;
  using Real = typename Tile::Real;
  using Point = typename Tile::Point;

  BlockType& block;
  Share share;
  Seat seat;
  LineNumber line;
  /// A lane without a line repeats the tile's first, so that only stores need to ask.
  bool live;
  Point points[Tile::kPoints];

  TEXFFT_DEVICE Worker(BlockType& block, Share share) : block(block), share(share) { sit(Tile::kIn); }

  TEXFFT_DEVICE void sit(Order order) {
    seat = Tile::seat(order, thread_index());
    const LineNumber first = share.first >> Tile::kStages;
    live = !share.ragged || first + seat.lane < share.end >> Tile::kStages;
    line = Lines::line(live ? first + seat.lane : first);
  }

  [[nodiscard]] TEXFFT_DEVICE const Factors<Real>& factors() const { return block.arguments.template factors<Real>(); }

  /// Calls `action(point, i)` for each of the thread's points.
  TEXFFT_DEVICE void each(auto action) {
#pragma unroll
    for (int i = 0; i < Tile::kPoints; ++i) action(points[i], i);
  }
};

template <class Tile, class Lines, class... Policies>
struct Pass {
  static constexpr int kTileElements = Tile::kElements;

  template <class BlockType>
  static TEXFFT_DEVICE void run(BlockType& block, Share share) {
    Worker<Tile, Lines, BlockType> worker(block, share);
    (Policies::apply(worker), ...);
  }
};

/// Passes that one block, or one cluster, runs on the same points without going back to memory. A unit of the launch's
/// work has `UnitElements` points.
template <LineNumber UnitElements, class First, class... Rest>
struct Leg {
  static constexpr LineNumber kUnitElements = UnitElements;
  static constexpr LineNumber kTileElements = First::kTileElements;

  /// Runs tile `tile` of the units from `first_unit` up to `end_unit`. Returns whether they reach that far.
  static TEXFFT_DEVICE bool run(auto& block, LineNumber first_unit, LineNumber end_unit, unsigned tile) {
    const Share share = {first_unit * UnitElements + tile * kTileElements, end_unit * UnitElements,
                         UnitElements % kTileElements != 0};
    if (share.first >= share.end) return false;
    First::run(block, share);
    (Rest::run(block, share), ...);
    return true;
  }
};

}  // namespace texfft::detail
