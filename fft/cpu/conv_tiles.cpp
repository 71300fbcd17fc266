#include <texfft/fft/cpu/conv_tiles.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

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
  Triple best = extents_;
  double least_cost = std::numeric_limits<double>::infinity();
  choose_extents(0, best, least_cost);
  extents_ = best;
}

void Tiling::choose_extents(int axis, Triple& best, double& least_cost) {
  if (axis == 3) {
    if (cost() < least_cost) best = extents_;
    least_cost = std::min(least_cost, cost());
    return;
  }
  const Index taps = axes_[axis].filter;
  const Index enough = std::min(axes_[axis].output + taps - 1, std::max(kMostFilters * taps, kAmpleExtent));
  for (int stages = ceil_log2(taps); stages <= ceil_log2(enough); ++stages) {
    extents_[axis] = power_of_two(stages);
    choose_extents(axis + 1, best, least_cost);
  }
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
