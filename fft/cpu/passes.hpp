#pragma once

#include <string>
#include <vector>

#include <texfft/core/integers.hpp>
#include <texfft/fft/cpu/tables.hpp>
#include <texfft/fft/cpu/tile_stages.hpp>

namespace texfft::detail::cpu {

/// The least length that can give each pass a whole group of columns.
inline constexpr Index kMinPassesLength = 64;

/// One transform in two or three passes, whose tiles hold neighbouring columns in their lanes.
///
/// A pass sees the points as R rows, after passes whose rows multiply to D. It multiplies row t of column j by
/// exp(-2 j pi t k / (D R)), where k = j mod D, transforms the column, and stores it from (j - k) R + k on, D apart.
///
/// `Domain::real` is as in TileStages. Later passes then take only the columns with k <= D / 2. The upper half of each
/// is stored conjugated, as the lower half of column D - k.
template <class Real>
class Passes {
 public:
  Passes(Index length, Domain domain);

  /// All three lines hold `length` points, which only `from` may have as reals. `to` may be `from`.
  /// `tiles` has `tile_packs()` for each thread.
  void run(const Line<Real>& from, const Line<Real>& spare, const Line<Real>& to, int threads, Pack<Real>* tiles) const;

  [[nodiscard]] Domain domain() const { return domain_; }
  [[nodiscard]] Index tile_packs() const { return tile_packs_; }
  /// "passes of 256 x 200 points"
  [[nodiscard]] std::string describe() const;

 private:
  struct Pass {
    Index done;
    Index rows;
    Index run;           ///< how many columns are evenly spaced in the result too; a tile stays within a run
    Index tile_columns;  ///< at most
    TileStages<Real> stages;
    std::vector<Pack<Real>> lane_factors;  ///< for each row, the factors of the columns k < kLanes

    [[nodiscard]] Index tiles_in_run() const { return ceil_div(run, tile_columns); }
  };

  [[nodiscard]] Pass make_pass(Index done, Index rows) const;
  void run_tile(const Pass& pass, const Line<Real>& from, const Line<Real>& to, Index index, Pack<Real>* packs) const;
  void store_columns(const Pass& pass, const Tile<Real>& tile, const Line<Real>& to, Index start, Index k) const;
  void multiply_rows(const Pass& pass, const Tile<Real>& tile, Index k) const;

  Index length_;
  Domain domain_;
  Roots<Real> roots_;  ///< for the first columns of groups, which are multiples of kLanes
  std::vector<Pass> passes_;
  Index tile_packs_ = 0;
};

/// Transforms a table in place, while a plan is made.
void transform_table(Table<double>& table, int threads);

}  // namespace texfft::detail::cpu
