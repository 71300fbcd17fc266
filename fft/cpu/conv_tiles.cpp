#include <texfft/fft/cpu/conv_tiles.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include <texfft/core/integers.hpp>

namespace texfft::detail::cpu {
namespace {

/// A tile this many times as long as the filter wastes little, and the limit bounds the memory whatever the signal.
constexpr Index kMostFilters = 16;
constexpr Index kAmpleExtent = 256;

/// Costs, in radix-2 stages of one point: copying and multiplying it, and starting a row of the tile.
constexpr double kPointCost = 8;
constexpr double kRowCost = 200;
/// Stages beyond this many work outside the second-level cache, and count thrice.
constexpr double kCachedStages = 14;

}  // namespace

Tiling::Tiling(const Geometry& geometry) : border_(geometry.border), correlates_(geometry.correlates) {
  std::ranges::copy_backward(geometry.convolved, axes_.end());
  const auto stages_of = [](const ConvAxis& axis) {
    const Index enough = std::min(axis.output + axis.filter - 1, std::max(kMostFilters * axis.filter, kAmpleExtent));
    return std::views::iota(ceil_log2(axis.filter), ceil_log2(enough) + 1);
  };
  std::pair<double, Triple> best = {std::numeric_limits<double>::infinity(), {}};
  for (const int z : stages_of(axes_[0])) {
    for (const int y : stages_of(axes_[1])) {
      for (const int x : stages_of(axes_[2])) {
        extents_ = {power_of_two(z), power_of_two(y), power_of_two(x)};
        best = std::min(best, {cost(), extents_});
      }
    }
  }
  extents_ = best.second;
}

double Tiling::cost() const {
  const auto size = static_cast<double>(points());
  const double stages = std::log2(size) + 2 * std::max(0.0, std::log2(size) - kCachedStages);
  return static_cast<double>(count()) * size * (stages + kPointCost + kRowCost / static_cast<double>(extents_[2]));
}

Index Tiling::tiles_along(int axis) const { return ceil_div(axes_[axis].output, yield(axis)); }

Tiling::Triple Tiling::first_output(Index index) const {
  Triple first{};
  for (int axis = 2; axis >= 0; --axis) {
    first[axis] = index % tiles_along(axis) * yield(axis);
    index /= tiles_along(axis);
  }
  return first;
}

}  // namespace texfft::detail::cpu
