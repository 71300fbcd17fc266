#include <algorithm>

#include <texfft/fft/cpu/tile.hpp>

namespace texfft::detail::cpu {
namespace {

/// 16 KiB, half of a first-level cache.
constexpr Index kSmallTilePacks = 256;
/// 256 KiB, half of a second-level cache.
constexpr Index kLargeTilePacks = 4096;
/// A row of 512 bytes is enough for the memory's prefetcher.
constexpr Index kWideGroups = 8;

template <class Real>
Pack<Real> scaled(const Pack<Real>& pack, const Line<Real>& line) {
  return {pack.re * line.re_factor, pack.im * line.im_factor};
}

template <Deal How, class Pack>
void deal_packs(Pack* two) {
  deal<How>(two[0].re, two[1].re);
  deal<How>(two[0].im, two[1].im);
}

template <class Real>
void load_transposed(Vector<Real> (&rows)[kLanes<Real>], const Real* at, Index spacing) {
#pragma GCC unroll 8
  for (int i = 0; i < kLanes<Real>; ++i) rows[i] = reinterpret_cast<const Unaligned<Real>*>(at + i * spacing)->value;
  transpose<Real>(rows);
}

template <class Real>
void store_transposed(Vector<Real> (&rows)[kLanes<Real>], Real* at, Index spacing) {
  transpose<Real>(rows);
#pragma GCC unroll 8
  for (int i = 0; i < kLanes<Real>; ++i) reinterpret_cast<Unaligned<Real>*>(at + i * spacing)->value = rows[i];
}

/// The ways into a tile. `at` is the first line's first real part.
/// - `across`: one point of neighbouring lines; `backwards` if they lie in falling order.
/// - `along`: kLanes / 2 neighbouring points of each line.
/// - `pairs`: lines of two points that lie end to end.
/// - `reals_across` and `reals_along`: the same for lines of reals, of which a vector holds kLanes.
/// - `parts_across`: one pair of reals of neighbouring lines.
/// - `apart`: one point of any lines.
template <class Real>
struct Load {
  static void across(Pack<Real>& pack, const Real* at, const Line<Real>& line) { pack = scaled(load_pack(at), line); }

  static void backwards(Pack<Real>& pack, const Real* at, const Line<Real>& line) {
    across(pack, at - 2 * (kLanes<Real> - 1), line);
    deal<Deal::reverse>(pack.re, pack.im);
  }

  static void along(Pack<Real>* packs, const Real* at, Index spacing, const Line<Real>& line) {
    Vector<Real> rows[kLanes<Real>];
    load_transposed(rows, at, spacing);
#pragma GCC unroll 4
    for (int n = 0; n < kLanes<Real> / 2; ++n) packs[n] = scaled({rows[2 * n], rows[2 * n + 1]}, line);
  }

  static void pairs(Pack<Real>* packs, const Real* at, const Line<Real>& line) {
    for (int n = 0; n < 2; ++n) packs[n] = scaled(load_pack(at + 2 * n * kLanes<Real>), line);
    deal_packs<Deal::halves>(packs);
    deal_packs<Deal::unzip>(packs);
  }

  static void reals_across(Pack<Real>& pack, const Real* at, const Line<Real>& line) {
    pack = {reinterpret_cast<const Unaligned<Real>*>(at)->value * line.re_factor, Vector<Real>{}};
  }

  static void parts_across(Pack<Real>& pack, const Real* at, const Line<Real>& line) {
    pack = scaled({reinterpret_cast<const Unaligned<Real>*>(at)->value,
                   reinterpret_cast<const Unaligned<Real>*>(at + line.imag)->value},
                  line);
  }

  static void reals_along(Pack<Real>* packs, const Real* at, Index spacing, const Line<Real>& line) {
    Vector<Real> rows[kLanes<Real>];
    load_transposed(rows, at, spacing);
#pragma GCC unroll 8
    for (int n = 0; n < kLanes<Real>; ++n) packs[n] = {rows[n] * line.re_factor, Vector<Real>{}};
  }

  static void apart(Pack<Real>& pack, const Real* at, Index spacing, Index lanes, bool has_imag,
                    const Line<Real>& line) {
    const auto part = [&](int lane, Index offset) { return lane < lanes ? at[lane * spacing + offset] : Real{0}; };
    [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      pack = scaled(
          {Vector<Real>{part(Lane, 0)...}, has_imag ? Vector<Real>{part(Lane, line.imag)...} : Vector<Real>{}}, line);
    }(std::make_integer_sequence<int, kLanes<Real>>());
  }
};

/// The same ways out.
template <class Real>
struct Store {
  static void across(const Pack<Real>& pack, Real* at, const Line<Real>& line) { store_pack(at, scaled(pack, line)); }

  static void backwards(const Pack<Real>& pack, Real* at, const Line<Real>& line) {
    Pack<Real> reversed = {pack.re, pack.im};
    deal<Deal::reverse>(reversed.re, reversed.im);
    across(reversed, at - 2 * (kLanes<Real> - 1), line);
  }

  static void along(const Pack<Real>* packs, Real* at, Index spacing, const Line<Real>& line) {
    Vector<Real> rows[kLanes<Real>];
#pragma GCC unroll 4
    for (int n = 0; n < kLanes<Real> / 2; ++n) {
      rows[2 * n] = packs[n].re * line.re_factor;
      rows[2 * n + 1] = packs[n].im * line.im_factor;
    }
    store_transposed(rows, at, spacing);
  }

  static void pairs(const Pack<Real>* packs, Real* at, const Line<Real>& line) {
    Pack<Real> dealt[] = {scaled(packs[0], line), scaled(packs[1], line)};
    deal_packs<Deal::zip>(dealt);
    deal_packs<Deal::halves>(dealt);
    for (int n = 0; n < 2; ++n) store_pack(at + 2 * n * kLanes<Real>, dealt[n]);
  }

  static void reals_across(const Pack<Real>& pack, Real* at, const Line<Real>& line) {
    reinterpret_cast<Unaligned<Real>*>(at)->value = pack.re * line.re_factor;
  }

  static void parts_across(const Pack<Real>& pack, Real* at, const Line<Real>& line) {
    reals_across(pack, at, line);
    reinterpret_cast<Unaligned<Real>*>(at + line.imag)->value = pack.im * line.im_factor;
  }

  static void reals_along(const Pack<Real>* packs, Real* at, Index spacing, const Line<Real>& line) {
    Vector<Real> rows[kLanes<Real>];
#pragma GCC unroll 8
    for (int n = 0; n < kLanes<Real>; ++n) rows[n] = packs[n].re * line.re_factor;
    store_transposed(rows, at, spacing);
  }

  static void apart(const Pack<Real>& pack, Real* at, Index spacing, Index lanes, bool has_imag,
                    const Line<Real>& line) {
    const Pack<Real> parts = scaled(pack, line);
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      if (lane < lanes) at[lane * spacing] = parts.re[lane];
      if (lane < lanes && has_imag) at[lane * spacing + line.imag] = parts.im[lane];
    }
  }
};

/// Moves the first points of the tile's whole groups by vectors, where the layout allows, and returns how many.
template <class Way, class Real>
Index move_vectors(const Tile<Real>& tile, const Line<Real>& line, Index spacing) {
  constexpr Index lanes = kLanes<Real>;
  const Index groups = tile.lines / lanes;
  const auto at = [&](Index group, Index n) { return line.data + group * lanes * spacing + n * line.stride; };
  const auto point_by_point = [&](Index count, auto move) {
    for (Index n = 0; n < count; ++n) {
      for (Index g = 0; g < groups; ++g) move(tile.group(g)[n], at(g, n));
    }
    return count;
  };
  const auto group_by_group = [&](Index count, Index step, auto move) {
    for (Index g = 0; g < groups; ++g) {
      for (Index n = 0; n + step <= count; n += step) move(tile.group(g) + n, at(g, n));
    }
    return count - count % step;
  };
  if (line.imags == 0) {
    if (spacing == 1) return point_by_point(line.reals, [&](auto& x, Real* p) { Way::reals_across(x, p, line); });
    if (line.stride != 1) return 0;
    return group_by_group(line.reals, lanes, [&](auto* x, Real* p) { Way::reals_along(x, p, spacing, line); });
  }
  if (spacing == 1) return point_by_point(line.imags, [&](auto& x, Real* p) { Way::parts_across(x, p, line); });
  if (line.imag != 1) return 0;
  if (spacing == 2) return point_by_point(line.imags, [&](auto& x, Real* p) { Way::across(x, p, line); });
  if (spacing == -2) return point_by_point(line.imags, [&](auto& x, Real* p) { Way::backwards(x, p, line); });
  if (line.stride != 2) return 0;
  if (spacing == 4 && line.imags == 2) return group_by_group(2, 2, [&](auto* x, Real* p) { Way::pairs(x, p, line); });
  return group_by_group(line.imags, lanes / 2, [&](auto* x, Real* p) { Way::along(x, p, spacing, line); });
}

/// Moves what `move_vectors` leaves part by part.
template <class Way, class Real>
void move_points(const Tile<Real> tile, const Line<Real> line, const Index spacing) {
  constexpr Index lanes = kLanes<Real>;
  const Index moved = move_vectors<Way>(tile, line, spacing);
  const auto at = [&](Index group, Index n) { return line.data + group * lanes * spacing + n * line.stride; };
  for (Index g = 0; g < tile.groups(); ++g) {
    const Index left = tile.lines - g * lanes;
    for (Index n = left >= lanes ? moved : 0; n < line.reals; ++n) {
      // The common case stands apart so that it compiles without branches.
      if (left >= lanes && n < line.imags) {
        Way::apart(tile.group(g)[n], at(g, n), spacing, lanes, true, line);
      } else {
        Way::apart(tile.group(g)[n], at(g, n), spacing, left, n < line.imags, line);
      }
    }
  }
}

}  // namespace

template <class Real>
Index tile_lines(Index length, bool across) {
  const Index wide = across ? std::min(kWideGroups, kLargeTilePacks / length) : 1;
  return kLanes<Real> * std::max({kSmallTilePacks / length, wide, Index{1}});
}

template <class Real>
void load_tile(const Tile<Real>& tile, const Line<Real>& first, Index spacing) {
  vectorised([&] {
    move_points<Load<Real>>(tile, first, spacing);
    for (Index n = first.reals; n < tile.pitch(); ++n) {
      for (Index g = 0; g < tile.groups(); ++g) tile.group(g)[n] = Pack<Real>{};
    }
  });
}

template <class Real>
void store_tile(const Tile<Real>& tile, const Line<Real>& first, Index spacing) {
  vectorised([&] { move_points<Store<Real>>(tile, first, spacing); });
}

template Index tile_lines<float>(Index, bool);
template Index tile_lines<double>(Index, bool);
template void load_tile(const Tile<float>&, const Line<float>&, Index);
template void load_tile(const Tile<double>&, const Line<double>&, Index);
template void store_tile(const Tile<float>&, const Line<float>&, Index);
template void store_tile(const Tile<double>&, const Line<double>&, Index);

}  // namespace texfft::detail::cpu
