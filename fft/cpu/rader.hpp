#pragma once

#include <optional>
#include <vector>

#include <texfft/fft/cpu/tile_stages.hpp>

namespace texfft::detail::cpu {

/// The weighted sums within a butterfly of any odd prime radix R, in Rader's order.
///
/// With h = R / 2, the powers g^t for t < h and their negatives are all the residues of R but 0. In that order, the
/// weight of point t in result u is w[u + t] = exp(-2 j pi g^(u + t) / R), so the sums are a correlation. It is summed
/// directly or by two transforms, whichever is cheaper.
template <class Real>
class Rader {
 public:
  explicit Rader(Index radix);

  /// g^t for t < h.
  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  /// A tile of `groups` sequences z of h packs.
  [[nodiscard]] Tile<Real> tile(Pack<Real>* packs, int groups) const { return {packs, length_, groups * kLanes<Real>}; }

  /// Correlates Re z with Re w, and Im z with Im w, in place. Re z[h] becomes the total of Re z.
  void correlate(const Tile<Real>& tile) const;

 private:
  void sum_directly(Pack<Real>* z, Pack<Real>* spare) const;
  void multiply_spectrum(Pack<Real>* z) const;

  std::vector<int> order_;
  Index length_;
  std::optional<TileStages<Real>> stages_;
  /// w itself; or with `stages_`, the factors for bin k of Re z at 2 k, and of Im z at 2 k + 1.
  Table<Real> weights_;
};

}  // namespace texfft::detail::cpu
