#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/loops.hpp>
#include <texfft/fft/cpu/recipe.hpp>
#include <texfft/fft/cpu/runner.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/cpu/tile_stages.hpp>

namespace texfft::detail::cpu {
namespace {

/// A tile, as a Recipe's `Points`.
template <class Real>
struct TilePoints {
  Tile<Real> tile;
  Tile<Real> reals;  ///< of a cosine or sine transform, in pairs
  const TileStages<Real>& stages;
  Line<Real> from;
  Line<Real> to;
  Offset spacing;

  void load() const { load_tile(tile, from, spacing.from); }

  void gather(const Cosines<Real>& cosines) const {
    load_tile(reals, from, spacing.from);
    vectorised([&] {
      for (Index g = 0; g < tile.groups(); ++g) {
        cosines.gather(&tile.group(g)->re, 0, cosines.inputs(), [x = &reals.group(g)->re](Index i) { return x[i]; });
      }
    });
  }

  void scatter(const Cosines<Real>& cosines) const {
    vectorised([&] {
      for (Index g = 0; g < tile.groups(); ++g) {
        const auto write = [y = &reals.group(g)->re](Index i, const Vector<Real>& value) { y[i] = value; };
        cosines.scatter(&tile.group(g)->re, 0, cosines.outputs(), write);
      }
    });
    store_tile(reals, to, spacing.to);
  }

  template <class Function>
  void each(Index count, Function function) const {
    vectorised([tile = tile, count, function] {
      for (Index g = 0; g < tile.groups(); ++g) {
        for (Index n = 0; n < count; ++n) function(tile.group(g), n);
      }
    });
  }

  void mix(Index half, const Roots<Real>& roots, Real sign) const {
    each(half / 2 + 1,
         [&roots, half, sign](Pack<Real>* x, Index k) { mix_mirrored(x[k], x[half - k], roots(k), sign); });
  }

  void transform() const { stages.run(tile); }
  void store() const { store_tile(tile, to, spacing.to); }
  void transform_and_store() const {
    transform();
    store();
  }
};

template <class Real>
class ShortRunner final : public Runner<Real> {
 public:
  ShortRunner(const Step& step, const Scheme& scheme, int threads)
      : recipe_(step, scheme, threads),
        length_(scheme.transformed),
        pairs_(step.to.port.trigonometry() != nullptr ? ceil_div(step.to.shape[step.axis], 2) : 0),
        stages_(length_, scheme.domain),
        outer_(scheme.loops) {
    // The lanes follow the fastest loop that can fill them, or else the longest.
    const auto chosen = std::ranges::max_element(
        outer_, {}, [](const Loop& loop) { return std::min<Index>(loop.count, kLanes<Real>); });
    lanes_ = *chosen;
    outer_.erase(chosen);
    tile_lines_ = std::min(lanes_.count, tile_lines<Real>(length_, runs_across(step)));
    tiles_ = ceil_div(lanes_.count, tile_lines_);
    threads_ = static_cast<int>(std::min<Index>(threads, tiles_ * count_of(outer_)));
  }

  void run(const Line<Real>& from, const Line<Real>& to, Pack<Real>* scratch) const override {
    parallel_for(threads_, tiles_ * count_of(outer_), [&](int thread, Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Offset outer = locate(outer_, i / tiles_);
        const Index first = i % tiles_ * tile_lines_;
        const Index lines = std::min(tile_lines_, lanes_.count - first);
        Pack<Real>* packs = scratch + thread * tile_packs();
        TilePoints<Real> points = {{packs, length_, lines},
                                   {packs + stages_.room_for(tile_lines_), pairs_, lines},
                                   stages_,
                                   from.moved(outer.from + first * lanes_.stride.from),
                                   to.moved(outer.to + first * lanes_.stride.to),
                                   lanes_.stride};
        recipe_.apply(points);
      }
    });
  }

  [[nodiscard]] Index scratch_packs() const override { return threads_ * tile_packs(); }

  [[nodiscard]] std::string describe() const override {
    return concat(length_, " points in tiles of ", tile_lines_, " lines, threads: ", threads_);
  }

 private:
  [[nodiscard]] Index tile_packs() const {
    return stages_.room_for(tile_lines_) + Tile<Real>{nullptr, pairs_, tile_lines_}.size();
  }

  Recipe<Real> recipe_;
  Index length_;
  Index pairs_;  ///< in a line of a cosine or sine transform
  TileStages<Real> stages_;
  std::vector<Loop> outer_;
  Loop lanes_;
  Index tile_lines_;
  Index tiles_;  ///< along `lanes_`
  int threads_;
};

}  // namespace

template <class Real>
std::unique_ptr<Runner<Real>> make_short_runner(const Step& step, const Scheme& scheme, int threads) {
  return std::make_unique<ShortRunner<Real>>(step, scheme, threads);
}

template std::unique_ptr<Runner<float>> make_short_runner(const Step&, const Scheme&, int);
template std::unique_ptr<Runner<double>> make_short_runner(const Step&, const Scheme&, int);

}  // namespace texfft::detail::cpu
