#pragma once

#include <vector>

#include <texfft/fft/cpu/odd_sweep.hpp>
#include <texfft/fft/cpu/tile.hpp>

namespace texfft::detail::cpu {

/// Forward transforms of a tile's lines, in natural order: radix-2 stages, then a sweep for each odd prime factor.
///
/// `Domain::real` needs an odd length. It reads only real parts, and gives only the points up to length / 2, for half
/// the work.
template <class Real>
class TileStages {
 public:
  TileStages(Index length, Domain domain);

  /// `room_for(lines)` packs start at `tile.packs`.
  void run(const Tile<Real>& tile) const;
  /// A tile, and after it what the sweep of a large prime needs.
  [[nodiscard]] Index room_for(Index lines) const {
    return Tile<Real>{nullptr, length_, lines}.size() + scratch_packs_;
  }

 private:
  void run_mixed(Pack<Real>* points, Pack<Real>* spare, Pack<Real>* scratch) const;

  Index length_;
  int binary_stages_;
  Table<Real> binary_twiddles_;
  std::vector<OddSweep<Real>> odd_sweeps_;
  Index scratch_packs_ = 0;
};

}  // namespace texfft::detail::cpu
