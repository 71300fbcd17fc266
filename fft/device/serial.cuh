#pragma once

// A leg that a block runs several times, once for each of a line's frames: see `Framing`.

#include <texfft/fft/device/coalesce.cuh>
#include <texfft/fft/device/port_arguments.cuh>

namespace texfft::detail {

/// Each line has `LineBytes` of shared memory for its sums, from `Start` bytes into the exchange on. A turn sees all
/// that the turn before has put there.
template <class Leg, int Start, int LineBytes>
struct Serial {
  static TEXFFT_DEVICE bool run(auto& block, Share share) {
    block.sums = block.exchange.memory + Start;
    block.line_sum_bytes = LineBytes;
#pragma unroll 1
    for (block.turn = 0; block.turn < block.arguments.framing.turns(); ++block.turn) {
      block.exchange.in_use = false;
      if (!Leg::run(block, share)) return false;
      block_barrier();
    }
    return true;
  }
};

/// Asks L2 for what `Loader` will read in the next turn.
template <class Loader>
struct PrefetchNextTurn {
  static TEXFFT_DEVICE void apply(auto& worker) {
    ++worker.block.turn;
    Prefetch<Loader, 0>::apply(worker);
    --worker.block.turn;
  }
};

}  // namespace texfft::detail
