#pragma once

// The device-side API: transforms inside a kernel of your own, built by nvcc with -std=c++20.

#include <texfft/fft/device/block_fft.cuh>
#include <texfft/lut/device/twiddles.cuh>
#include <texfft/lut/sources/staged.cuh>

namespace texfft {

/// `Lines` transforms of `Length` points by one block of `kThreads` threads, each holding `Points` of one line.
/// All three are powers of two. On entry and on exit, `points[i]` is point `index(i)` of line `line()`.
///
/// Every thread of the block calls `forward` or `inverse` together. `table` is a TwiddleTable's handle, of the same
/// precision. `shared` is `kSharedBytes` of shared memory aligned to 16; a call waits for the block before it first
/// writes there, and you need a `__syncthreads()` before you write there yourself afterwards.
template <class Real, int Length, int Points = (Length < 16 ? Length : 16), int Lines = 1>
class BlockFft {
  static_assert((Length & (Length - 1)) == 0 && (Points & (Points - 1)) == 0 && (Lines & (Lines - 1)) == 0,
                "Length, Points and Lines must be powers of two");
  static_assert(Points >= 2 && Points <= detail::kLargestRadix && Points <= Length, "a thread holds 2 to 32 points");

  /// Runs of `Points`, then one of what is left.
  template <int Rest, int... Radices>
  static auto tile() {
    if constexpr (Rest > Points) {
      return tile<Rest / Points, Radices..., Points>();
    } else {
      constexpr auto kAlong = detail::Order::along_line;
      return detail::Tile<Real, Length / Points * Lines, Lines, Length / Points, kAlong, kAlong, false, 0, Radices...,
                          Rest>();
    }
  }

  using Tile = decltype(tile<Length>());

 public:
  static constexpr int kThreads = Tile::kLineThreads * Lines;
  static constexpr int kSharedBytes = Tile::kLinePitch * Lines * sizeof(Complex<Real>);
  static_assert(kThreads <= 1024, "a block has at most 1024 threads: give each more points");

  static TEXFFT_DEVICE int line() { return seat().line; }
  static TEXFFT_DEVICE int index(int i) { return seat().thread + i * Tile::kLineThreads; }

  static TEXFFT_DEVICE void forward(Complex<Real> (&points)[Points], TableHandle table, void* shared) {
    run(points, table, shared, false);
  }

  /// Not divided by `Length`.
  static TEXFFT_DEVICE void inverse(Complex<Real> (&points)[Points], TableHandle table, void* shared) {
    conjugate_all(points);
    run(points, table, shared, true);
    conjugate_all(points);
  }

 private:
  static TEXFFT_DEVICE detail::Seat seat() { return Tile::seat(Tile::kIn, detail::thread_index()); }

  static TEXFFT_DEVICE void conjugate_all(Complex<Real> (&points)[Points]) {
#pragma unroll
    for (int i = 0; i < Points; ++i) points[i] = conjugate(points[i]);
  }

  static TEXFFT_DEVICE void run(Complex<Real> (&points)[Points], TableHandle table, void* shared, bool again) {
    detail::Twiddles<detail::StagedSource<Real, Storage::texture1d>, kTwiddleStages> twiddles(table, nullptr);
    if (again) twiddles.again();
    detail::Exchange exchange = {static_cast<char*>(shared), true};
    using PassTwiddling = detail::Twiddling<1, detail::kBinaryRoots, false>;
    detail::block_fft<Tile, PassTwiddling>(points, points, twiddles, exchange, {seat()}, {seat()});
  }
};

}  // namespace texfft
