#pragma once

#include <texfft/core/device/hardware.cuh>
#include <texfft/multigpu/device/transpose_job.cuh>

namespace texfft::detail::multi {

/// A warp loads along a row and stores along a column, through a square in shared memory whose rows are padded by one.
template <class Real>
TEXFFT_KERNEL(kTransposeThreads, 1)
twiddle_and_transpose(const Complex<Real>* input, Complex<Real>* output, const TransposeJob job) {
  constexpr int kWarps = kTransposeThreads / kTransposeSide;
  auto* const square = reinterpret_cast<Complex<Real>*>(shared_memory());
  const auto across = static_cast<unsigned>(ceil_div(job.count, kTransposeSide));
  const Index top = Index{block_index() / across} * kTransposeSide;
  const Index left = Index{block_index() % across} * kTransposeSide;
  const int lane = thread_index() % kTransposeSide;
  const int warp = thread_index() / kTransposeSide;

#pragma unroll
  for (int turn = 0; turn < kTransposeSide / kWarps; ++turn) {
    const int row = warp + turn * kWarps;
    if (top + row < job.height && left + lane < job.count) {
      square[row * (kTransposeSide + 1) + lane] = input[(top + row) * job.count + left + lane];
    }
  }
  block_barrier();
  const Index row = top + lane;
  if (row >= job.height) return;
  const Taker taker = job.takers[row];
  const auto store = [&](Index column, Complex<Real> twiddle) {
    output[job.place(taker, row, column)] = square[lane * (kTransposeSide + 1) + column - left] * twiddle;
  };
  job.twiddles<Real>(row, left + warp, lesser(left + kTransposeSide, job.count), kWarps, store);
}

}  // namespace texfft::detail::multi
