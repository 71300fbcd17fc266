#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>

#include <texfft/core/integers.hpp>
#include <texfft/fft/cpu/conv_samples.hpp>
#include <texfft/fft/device/conv/border.cuh>
#include <texfft/fft/graph/geometry.hpp>

namespace texfft::detail::cpu {

/// A tile this many times as long as the filter wastes little, and the limit bounds the memory whatever the signal.
inline constexpr Index kMostFilters = 16;
inline constexpr Index kAmpleExtent = 256;
/// Costs, in radix-2 stages of one point: copying and multiplying it, and starting a row of the tile.
inline constexpr double kPointCost = 8;
inline constexpr double kRowCost = 200;
/// Stages beyond this many work outside the second-level cache, and count thrice.
inline constexpr double kCachedStages = 14;

/// Overlap-save. Along an axis a tile of T points yields T - lead outputs: point p of the tile whose first output is i
/// holds signal[i + shift - lead + p], and after a cyclic convolution point `lead` holds out[i].
///
/// A segment or a 2D tile is a 3D tile with leading extents of 1. Tiles are dense, and `T` is the type of their
/// elements.
class Tiling {
 public:
  /// Picks the powers of two that cost least.
  explicit Tiling(const Geometry& geometry) : border_(geometry.border), correlates_(geometry.correlates) {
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

  [[nodiscard]] Shape shape() const { return {extents_.begin(), extents_.end()}; }
  [[nodiscard]] Index points() const { return extents_[0] * extents_[1] * extents_[2]; }
  /// How many tiles cover one output.
  [[nodiscard]] Index count() const { return tiles_along(0) * tiles_along(1) * tiles_along(2); }

  template <class T>
  void load_filter(Samples<T> filter, T* tile) const;
  template <class T>
  void load_signal(Samples<T> signal, Index index, T* tile) const;
  template <class T>
  void store_output(const T* tile, Index index, Samples<T> output) const;

 private:
  using Triple = std::array<Index, 3>;

  [[nodiscard]] Index lead(int axis) const { return lead_of(axes_[axis], border_, extents_[axis], true); }
  [[nodiscard]] Index yield(int axis) const { return extents_[axis] - lead(axis); }
  [[nodiscard]] Index tiles_along(int axis) const { return ceil_div(axes_[axis].output, yield(axis)); }

  [[nodiscard]] Triple first_output(Index index) const {
    Triple first{};
    for (int axis = 2; axis >= 0; --axis) {
      first[axis] = index % tiles_along(axis) * yield(axis);
      index /= tiles_along(axis);
    }
    return first;
  }

  [[nodiscard]] double cost() const {
    const auto size = static_cast<double>(points());
    const double stages = std::log2(size) + 2 * std::max(0.0, std::log2(size) - kCachedStages);
    return static_cast<double>(count()) * size * (stages + kPointCost + kRowCost / static_cast<double>(extents_[2]));
  }

  std::array<ConvAxis, 3> axes_;
  Border border_;
  bool correlates_;
  Triple extents_ = {1, 1, 1};
};

template <class T>
T conjugated(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return std::conj(value);
  }
}

/// `count` samples from `start` on, wherever that is.
template <class T>
void load_row(Samples<T> signal, const ConvAxis& axis, Border border, Index start, Index count, T* row) {
  const Index begin = std::clamp<Index>(-start, 0, count);
  const Index end = std::clamp(axis.signal - start, begin, count);
  const auto load_border = [&](Index p) {
    const Index source = fold(border, start + p, axis.signal);
    row[p] = source < 0 ? T{} : signal[source * axis.signal_stride];
  };
  for (Index p = 0; p < begin; ++p) load_border(p);
  if (begin < end) (signal + (start + begin) * axis.signal_stride).load(axis.signal_stride, end - begin, row + begin);
  for (Index p = end; p < count; ++p) load_border(p);
}

template <class T>
void Tiling::load_filter(Samples<T> filter, T* tile) const {
  std::fill_n(tile, points(), T{});
  for (Index z = 0; z < axes_[0].filter; ++z) {
    for (Index y = 0; y < axes_[1].filter; ++y) {
      T* row = tile + (z * extents_[1] + y) * extents_[2];
      (filter + z * axes_[0].filter_stride + y * axes_[1].filter_stride)
          .load(axes_[2].filter_stride, axes_[2].filter, row);
      if (correlates_) std::transform(row, row + axes_[2].filter, row, conjugated<T>);
    }
  }
}

template <class T>
void Tiling::load_signal(Samples<T> signal, Index index, T* tile) const {
  Triple start = first_output(index);
  for (int axis = 0; axis < 3; ++axis) start[axis] += axes_[axis].shift - lead(axis);
  for (Index z = 0; z < extents_[0]; ++z) {
    const Index plane = fold(border_, start[0] + z, axes_[0].signal);
    for (Index y = 0; y < extents_[1]; ++y, tile += extents_[2]) {
      const Index row = fold(border_, start[1] + y, axes_[1].signal);
      if (plane < 0 || row < 0) {
        std::fill_n(tile, extents_[2], T{});
      } else {
        load_row(signal + plane * axes_[0].signal_stride + row * axes_[1].signal_stride, axes_[2], border_, start[2],
                 extents_[2], tile);
      }
    }
  }
}

template <class T>
void Tiling::store_output(const T* tile, Index index, Samples<T> output) const {
  const Triple first = first_output(index);
  Triple kept{};
  for (int axis = 0; axis < 3; ++axis) {
    kept[axis] = std::min(yield(axis), axes_[axis].output - first[axis]);
    output = output + first[axis] * axes_[axis].output_stride;
  }
  tile += (lead(0) * extents_[1] + lead(1)) * extents_[2] + lead(2);
  for (Index z = 0; z < kept[0]; ++z) {
    for (Index y = 0; y < kept[1]; ++y) {
      const T* from = tile + (z * extents_[1] + y) * extents_[2];
      const Samples<T> to = output + z * axes_[0].output_stride + y * axes_[1].output_stride;
      to.store(axes_[2].output_stride, kept[2], from);
    }
  }
}

}  // namespace texfft::detail::cpu
