#include <texfft/fft/cpu/tile_stages.hpp>

#include <algorithm>
#include <bit>

#include <texfft/core/factors.hpp>

// Radix-2 decimation in time, in Stockham's order. Stage s of n points takes the pair (j, j + n / 2) with position
// i = j mod 2^s, and puts a + W(s, i) b at 2 (j - i) + i and a - W(s, i) b at 2^s further on. A sweep over memory runs
// up to three such stages on eight packs, which fill AVX2's sixteen registers.

namespace texfft::detail::cpu {
namespace {

/// Stages `done + Stage` to `done + Stages - 1` on the points of position `k`, which then go to `to`, 2^done apart.
template <int Stages, bool First, int Stage = 0, class Real>
void run_stages(const Pack<Real> (&points)[1 << Stages], Pack<Real>* to, const Complex<Real>* twiddles, int done,
                Index k) {
  constexpr int half = 1 << (Stages - 1);
  constexpr int span = 1 << Stage;
  Pack<Real> next[2 * half];
#pragma GCC unroll 4
  for (int j = 0; j < half; ++j) {
    const int i = j % span;
    const Pack<Real>& b = points[j + half];
    const Pack<Real> turned = First && i == 0          ? b
                              : First && 2 * i == span ? quarter_turn(b)
                                                       : times(b, twiddles[(Index{span + i} << done) + k]);
    next[2 * (j - i) + i] = points[j] + turned;
    next[2 * (j - i) + i + span] = points[j] - turned;
  }
  if constexpr (Stage + 1 < Stages) {
    run_stages<Stages, First, Stage + 1>(next, to, twiddles, done, k);
  } else {
#pragma GCC unroll 8
    for (int t = 0; t < 2 * half; ++t) to[Index{t} << done] = {next[t].re, next[t].im};
  }
}

/// The last sweep writes just where it reads, so there `to` may be `from`.
template <int Stages, bool First, class Real>
void sweep(const Pack<Real>* from, Pack<Real>* to, Index length, int done, const Complex<Real>* twiddles) {
  const Index columns = length >> Stages;
  for (Index j = 0; j < columns; ++j) {
    const Index k = j & ((Index{1} << done) - 1);
    Pack<Real> points[1 << Stages];
#pragma GCC unroll 8
    for (int t = 0; t < 1 << Stages; ++t) points[t] = {from[j + t * columns].re, from[j + t * columns].im};
    run_stages<Stages, First>(points, to + ((j - k) << Stages) + k, twiddles, done, k);
  }
}

/// Runs the next few of `left` stages, and returns how many. Four go as two and two, which spares a sweep of only one.
template <bool First, class Real>
int next_sweep(const Pack<Real>* from, Pack<Real>* to, Index length, int done, int left,
               const Complex<Real>* twiddles) {
  const int count = left == 4 ? 2 : std::min(left, 3);
  if (count == 3) sweep<3, First>(from, to, length, done, twiddles);
  if (count == 2) sweep<2, First>(from, to, length, done, twiddles);
  if (count == 1) sweep<1, First>(from, to, length, done, twiddles);
  return count;
}

/// Sweeps go back and forth between `points` and `spare`. Returns where the result lies: in `points` if `last`.
template <class Real>
Pack<Real>* run_binary_stages(Pack<Real>* points, Pack<Real>* spare, Index length, int stages,
                              const Complex<Real>* twiddles, bool last) {
  Pack<Real>* from = points;
  for (int done = 0; done < stages;) {
    const int left = stages - done;
    Pack<Real>* to = from == spare || (last && left <= 3) ? points : spare;
    done += done == 0 ? next_sweep<true>(from, to, length, 0, left, twiddles)
                      : next_sweep<false>(from, to, length, done, left, twiddles);
    from = to;
  }
  return from;
}

}  // namespace

template <class Real>
TileStages<Real>::TileStages(Index length, Domain domain)
    : length_(length),
      binary_stages_(std::countr_zero(static_cast<std::uint64_t>(length))),
      binary_twiddles_(staged_table<Real>(binary_stages_)) {
  Index done = Index{1} << binary_stages_;
  std::vector<Index> primes = prime_factors(length / done);
  std::ranges::reverse(primes);  // an early sweep has fewer twiddles to apply, which saves most at a large radix
  for (const Index prime : primes) {
    odd_sweeps_.emplace_back(static_cast<int>(prime), done, length, domain);
    scratch_packs_ = std::max(scratch_packs_, odd_sweeps_.back().scratch_packs());
    done *= prime;
  }
}

template <class Real>
void TileStages<Real>::run(const Tile<Real>& tile) const {
  if (odd_sweeps_.empty()) {
    // Powers of two get a loop of their own: in the mixed one, the shortest take up to 40% longer.
    return vectorised([tile, stages = binary_stages_, twiddles = binary_twiddles_.data()] {
      for (Index g = 0; g < tile.groups(); ++g) {
        run_binary_stages(tile.group(g), tile.group(tile.groups()), Index{1} << stages, stages, twiddles, true);
      }
    });
  }
  vectorised([this, tile] {
    for (Index g = 0; g < tile.groups(); ++g)
      run_mixed(tile.group(g), tile.group(tile.groups()), tile.packs + tile.size());
  });
}

template <class Real>
void TileStages<Real>::run_mixed(Pack<Real>* points, Pack<Real>* spare, Pack<Real>* scratch) const {
  Pack<Real>* from = run_binary_stages(points, spare, length_, binary_stages_, binary_twiddles_.data(), false);
  for (const OddSweep<Real>& odd : odd_sweeps_) {
    Pack<Real>* to = from == spare || &odd == &odd_sweeps_.back() ? points : spare;
    odd.run(from, to, scratch);
    from = to;
  }
}

template class TileStages<float>;
template class TileStages<double>;

}  // namespace texfft::detail::cpu
