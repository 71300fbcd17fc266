#pragma once

// A pass is a list of policies that act in turn on a thread's points: a load, a transform, a store, and between them
// whatever the problem needs. A policy is a struct with `static apply(auto& worker)`, which every thread of the block
// calls together. One that changes which points a thread holds returns the worker for the policies after it.

#include <texfft/fft/device/block_fft.cuh>
#include <texfft/fft/device/line_order.cuh>

namespace texfft::detail {

/// What the passes of one block share.
template <class ArgumentsType, class Twiddles>
struct Block {
  const ArgumentsType& arguments;
  Twiddles twiddles;
  Exchange exchange;
  int handovers = 0;  ///< across the cluster, so far

  // Of a leg that runs several times: see serial.cuh.
  int turn = 0;
  char* sums = nullptr;
  int line_sum_bytes = 0;

  template <class T>
  [[nodiscard]] TEXFFT_DEVICE T* sums_of(int line) const {
    return reinterpret_cast<T*>(sums + line * line_sum_bytes);
  }
};

/// The block's share of a launch: tile `tile` of the units from `first_unit` up to `end_unit`.
struct Share {
  Index first_unit;
  Index end_unit;
  unsigned tile;
};

/// One thread in one pass, whose units of work have `UnitPlaces` places for lines. Its type is that of a line's number.
template <class TileType, class LineOrder, auto UnitPlaces, class BlockType, class LayoutType>
struct Worker {
  using Tile = TileType;
  using Lines = LineOrder;
  using Layout = LayoutType;
  using LineNumber = decltype(UnitPlaces);
  using Real = typename Tile::Real;
  using Point = typename Tile::Point;
  template <class Other, class OtherTile = Tile>
  using With = Worker<OtherTile, Lines, UnitPlaces, BlockType, Other>;
  static constexpr int kPoints = Layout::kPoints;

  BlockType& block;
  Share share;
  Seat seat;
  LineNumber line;
  bool live;  ///< see PlacedLine
  /// Left undefined, those of a turn that a thread skips would hold registers from the kernel's start.
  Point points[kPoints] = {};

  /// `checked` says that the seat is among `places_in(share)`.
  TEXFFT_DEVICE Worker(BlockType& block, Share share, Seat seat, bool checked = false)
      : block(block), share(share), seat(seat) {
    const auto place = static_cast<unsigned>(seat.line);
    const bool inside = checked || UnitPlaces % Tile::kLines == 0 || place < places_in(share);
    const PlacedLine<LineNumber> placed = Lines::line(block.arguments, first_place(share) + (inside ? place : 0));
    line = placed.line;
    live = inside && placed.live && !seat.spare;
  }

  static TEXFFT_DEVICE LineNumber first_place(Share share) {
    return static_cast<LineNumber>(share.first_unit) * UnitPlaces + share.tile * LineNumber{Tile::kLines};
  }
  static TEXFFT_DEVICE LineNumber end_place(Share share) {
    return static_cast<LineNumber>(share.end_unit) * UnitPlaces;
  }
  /// How many of the tile's places lie before the end.
  static TEXFFT_DEVICE unsigned places_in(Share share) {
    if constexpr (UnitPlaces % Tile::kLines == 0) return Tile::kLines;
    return static_cast<unsigned>(lesser(end_place(share) - first_place(share), Tile::kLines));
  }

  [[nodiscard]] TEXFFT_DEVICE const Factors<Real>& factors() const { return block.arguments.template factors<Real>(); }

  /// Makes `live` seem to depend on `value`, which keeps the work behind `value` ahead of any branch on `live`. The
  /// compiler can then fetch that work's twiddles along with the points, instead of waiting for L2 a second time.
  TEXFFT_DEVICE void compute_before_branching(Real value) {
    live |= (static_cast<int>(value > 0) & block.arguments.table.zero) != 0;
  }

  /// Of point `i`, in the line.
  [[nodiscard]] TEXFFT_DEVICE Position position(int i) const { return Layout::position(seat.thread, i); }

  /// Calls `action(point, i)` for each of the thread's points.
  TEXFFT_DEVICE void each(auto action) {
#pragma unroll
    for (int turn = 0; turn < Layout::kTurns; ++turn) {
      if (!Layout::has_turn(seat.thread, turn)) continue;
#pragma unroll
      for (int i = turn; i < kPoints; i += Layout::kTurns) {
        if (Layout::holds(seat.thread, i)) action(points[i], i);
      }
    }
  }

  /// The same along the line, for an `action` that only stores. The parts of a sector then reach L2 together.
  TEXFFT_DEVICE void each_in_order(auto action) {
#pragma unroll
    for (int i = 0; i < kPoints; ++i) {
      if (Layout::holds(seat.thread, i)) action(points[i], i);
    }
  }
};

template <class Policy, class... Rest>
TEXFFT_DEVICE void apply_in_turn(auto& worker) {
  if constexpr (requires { Policy::apply(worker).live; }) {
    auto next = Policy::apply(worker);
    if constexpr (sizeof...(Rest) > 0) apply_in_turn<Rest...>(next);
  } else {
    Policy::apply(worker);
    if constexpr (sizeof...(Rest) > 0) apply_in_turn<Rest...>(worker);
  }
}

template <class Tile, class Lines, auto UnitPlaces, class... Policies>
struct Pass {
  template <class BlockType>
  using Start = Worker<Tile, Lines, UnitPlaces, BlockType, typename Tile::Input>;

  template <class BlockType>
  static TEXFFT_DEVICE void run(BlockType& block, Share share) {
    Start<BlockType> worker(block, share, Tile::seat(Tile::kIn, thread_index()));
    apply_in_turn<Policies...>(worker);
  }
};

/// Passes that one block, or one cluster, runs on the same points without going back to memory.
template <class First, class... Rest>
struct Leg {
  /// Returns whether the share's units reach as far as its tile.
  template <class BlockType>
  static TEXFFT_DEVICE bool run(BlockType& block, Share share) {
    using Start = typename First::template Start<BlockType>;
    if (Start::first_place(share) >= Start::end_place(share)) return false;
    First::run(block, share);
    (Rest::run(block, share), ...);
    return true;
  }
};

}  // namespace texfft::detail
