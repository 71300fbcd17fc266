#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/tables.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/cpu/tile_stages.hpp>

namespace texfft::detail::cpu {

/// The least length that can give each pass a whole group of columns.
inline constexpr Index kMinPassesLength = 64;

/// Longer columns leave a tile too narrow to use the memory well.
inline constexpr Index kMaxPassRows = 1024;

/// The rows of the first of `passes` passes over `length` points: the least divisor that is no less than an even share.
inline Index first_rows(Index length, int passes) {
  const std::vector<Index> choices = divisors(length);
  return *std::ranges::find_if(choices, [&](Index rows) {
    Index reach = 1;
    for (int i = 0; i < passes; ++i) reach *= rows;
    return reach >= length;
  });
}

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
  Passes(Index length, Domain domain)
      : length_(length), domain_(domain), roots_(length, ceil_div(length, kLanes<Real>), kLanes<Real>) {
    Index done = 1;
    for (int left = length <= kMaxPassRows * kMaxPassRows ? 2 : 3; left > 0; --left) {
      const Pass& pass = passes_.emplace_back(make_pass(done, first_rows(length / done, left)));
      tile_packs_ = std::max(tile_packs_, pass.stages.room_for(pass.tile_columns));
      done *= pass.rows;
    }
  }

  /// All three lines hold `length` points, which only `from` may have as reals. `to` may be `from`.
  /// `tiles` has `tile_packs()` for each thread.
  void run(const Line<Real>& from, const Line<Real>& spare, const Line<Real>& to, int threads,
           Pack<Real>* tiles) const {
    const auto run_pass = [&](const Pass& pass, const Line<Real>& source, const Line<Real>& target) {
      const Index runs = pass.done == 1 ? 1 : length_ / pass.done / pass.rows;
      parallel_for(threads, runs * pass.tiles_in_run(), [&](int thread, Index begin, Index end) {
        for (Index i = begin; i < end; ++i) run_tile(pass, source, target, i, tiles + thread * tile_packs_);
      });
    };
    run_pass(passes_[0], from, spare);
    if (passes_.size() == 2) return run_pass(passes_[1], spare, to);
    // A tile of the last pass writes nothing that another reads.
    const Line<Real> unscaled = {to.data, to.stride, to.imag, to.reals, to.imags};
    run_pass(passes_[1], spare, unscaled);
    run_pass(passes_[2], unscaled, to);
  }

  [[nodiscard]] Domain domain() const { return domain_; }
  [[nodiscard]] Index tile_packs() const { return tile_packs_; }

  /// "passes of 256 x 200 points"
  [[nodiscard]] std::string describe() const {
    std::vector<Index> rows(passes_.size());
    std::ranges::transform(passes_, rows.begin(), &Pass::rows);
    return concat("passes of ", join(rows, " x "), " points");
  }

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

  [[nodiscard]] Pass make_pass(Index done, Index rows) const {
    const Index run = done == 1 ? length_ / rows : domain_ == Domain::real ? done / 2 + 1 : done;
    Pass pass = {.done = done,
                 .rows = rows,
                 .run = run,
                 .tile_columns = std::min(run, tile_lines<Real>(rows, true)),
                 .stages = {rows, done == 1 ? domain_ : Domain::complex}};
    for (Index row = 0; done > 1 && row < rows; ++row) {
      Pack<Real>& factors = pass.lane_factors.emplace_back();
      for (int k = 0; k < kLanes<Real>; ++k) {
        const Complex<Real> factor = root_of<Real>(row * k, done * rows);
        factors.re[k] = factor.re;
        factors.im[k] = factor.im;
      }
    }
    return pass;
  }

  void run_tile(const Pass& pass, const Line<Real>& from, const Line<Real>& to, Index index, Pack<Real>* packs) const {
    const Index run_start = index / pass.tiles_in_run() * pass.done;
    const Index k = index % pass.tiles_in_run() * pass.tile_columns;
    const Tile<Real> tile = {packs, pass.rows, std::min(pass.tile_columns, pass.run - k)};
    load_tile(tile, from.slice(run_start + k, length_ / pass.rows, pass.rows), from.stride);
    if (pass.done > 1) multiply_rows(pass, tile, k);
    pass.stages.run(tile);
    store_columns(pass, tile, to, run_start * pass.rows, k);
  }

  /// The tile's first column is column `k` of the run whose result begins at point `start`.
  void store_columns(const Pass& pass, const Tile<Real>& tile, const Line<Real>& to, Index start, Index k) const {
    const Index lower = domain_ == Domain::real ? pass.rows / 2 + 1 : pass.rows;
    if (pass.done == 1) return store_tile(tile, to.slice(k * pass.rows, 1, lower), pass.rows * to.stride);
    store_tile(tile, to.slice(start + k, pass.done, lower), to.stride);
    const Index upper = pass.rows - lower;
    if (upper == 0) return;
    Line<Real> mirror = to.slice(start + upper * pass.done - k, -pass.done, upper);
    mirror.im_factor = -mirror.im_factor;
    store_tile({tile.packs + lower, tile.length, tile.lines}, mirror, -to.stride);
  }

  void multiply_rows(const Pass& pass, const Tile<Real>& tile, Index k) const {
    vectorised([&] {
      const Index rows = pass.rows;
      const Index runs = length_ / pass.done / rows;
      for (Index g = 0; g < tile.groups(); ++g) {
        Pack<Real>* points = tile.group(g);
        const Index step = (k / kLanes<Real> + g) * runs;
        for (Index row = 1; row < rows; ++row)
          points[row] = points[row] * times(pass.lane_factors[row], roots_(row * step));
      }
    });
  }

  Index length_;
  Domain domain_;
  Roots<Real> roots_;  ///< for the first columns of groups, which are multiples of kLanes
  std::vector<Pass> passes_;
  Index tile_packs_ = 0;
};

/// Transforms a table in place, while a plan is made.
inline void transform_table(Table<double>& table, int wanted_threads) {
  const Index length = std::ssize(table);
  const int threads = reserve_threads(wanted_threads, length);
  const Passes<double> passes(length, Domain::complex);
  auto spare = host_vector<Complex<double>>(length);
  auto tiles = host_vector<Pack<double>>(threads * passes.tile_packs());
  const auto line = Line<double>::dense(table.data(), length);
  passes.run(line, Line<double>::dense(spare.data(), length), line, threads, tiles.data());
}

}  // namespace texfft::detail::cpu
