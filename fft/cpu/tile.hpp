#pragma once

#include <texfft/fft/cpu/lanes.hpp>

/// Load, stages, store: the CPU's counterpart of a kernel, on a tile that fits a core's cache.
namespace texfft::detail::cpu {

/// The points of one transform in memory. Distances count reals. Point n has its real part at `data[n * stride]` if
/// n < reals, and its imaginary part `imag` further on if n < imags. Parts that are missing read as zero.
template <class Real>
struct Line {
  Real* data;
  Index stride;
  Index imag;
  Index reals;
  Index imags;
  /// Multiply the parts on their way in or out, which scales and conjugates.
  Real re_factor = 1;
  Real im_factor = 1;

  static Line dense(Complex<Real>* points, Index count) { return {&points->re, 2, 1, count, count}; }

  [[nodiscard]] Line moved(Index distance) const {
    return {data + distance, stride, imag, reals, imags, re_factor, im_factor};
  }

  /// `count` points that all exist, `step` apart, from point `first` on. A line of reals stays one.
  [[nodiscard]] Line slice(Index first, Index step, Index count) const {
    return {data + first * stride, step * stride, imag, count, imags == 0 ? 0 : count, re_factor, im_factor};
  }

  [[nodiscard]] Complex<Real> load(Index n) const {
    return {n < reals ? data[n * stride] * re_factor : 0, n < imags ? data[n * stride + imag] * im_factor : 0};
  }

  /// For n < reals.
  void store(Index n, Complex<Real> z) const {
    data[n * stride] = z.re * re_factor;
    if (n < imags) data[n * stride + imag] = z.im * im_factor;
  }
};

/// `lines` transforms in groups of kLanes. A group has room for `length` packs and a real transform's last point,
/// and an odd pitch, which spreads the groups over the cache's sets. A spare group follows the last.
template <class Real>
struct Tile {
  Pack<Real>* packs;
  Index length;
  Index lines;

  [[nodiscard]] Index pitch() const { return (length + 1) | 1; }
  [[nodiscard]] Index groups() const { return (lines + kLanes<Real> - 1) / kLanes<Real>; }
  [[nodiscard]] Index size() const { return (groups() + 1) * pitch(); }
  [[nodiscard]] Pack<Real>* group(Index index) const { return packs + index * pitch(); }
};

/// How many lines a tile of `length` points should hold. `across` says that neighbours in memory belong to different
/// lines: then only a wide tile uses whole cache lines.
template <class Real>
Index tile_lines(Index length, bool across);

/// Fills the tile, zeros included, from lines `spacing` reals apart.
template <class Real>
void load_tile(const Tile<Real>& tile, const Line<Real>& first, Index spacing);

template <class Real>
void store_tile(const Tile<Real>& tile, const Line<Real>& first, Index spacing);

}  // namespace texfft::detail::cpu
