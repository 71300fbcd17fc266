#pragma once

// Which line each place of a tile takes. Lines come in sets of `Count`, and a set has `Places` places: more than its
// lines where they do not fill whole tiles. In every order, `place` undoes `line`.

#include <texfft/fft/device/address.cuh>

namespace texfft::detail {

/// A number as `first + ahead`. `ahead` is a constant, and costs no arithmetic.
struct LineSum {
  unsigned first;
  unsigned ahead;
};

/// A place, as the tile that has it and its line in that tile.
struct TilePlace {
  unsigned tile;
  unsigned line;
};

/// An empty place repeats a line that exists, so that only stores need to ask.
template <class LineNumber>
struct PlacedLine {
  LineNumber line;
  bool live;
};

template <int Count = 1, int Places = 1>
struct LinesInOrder {
  static constexpr bool kPadded = Count != Places;
  static constexpr int kColumns = 1;

  template <class LineNumber>
  static TEXFFT_DEVICE PlacedLine<LineNumber> line(const Arguments& /*arguments*/, LineNumber place) {
    if constexpr (!kPadded) return {place, true};
    const auto in_set = static_cast<unsigned>(place % Places);
    return {place / Places * Count + lesser(in_set, Count - 1), in_set < Count};
  }

  /// Among `Tiles` tiles of `Lines`, which are a single set if it is padded. With `NoCarry`, the parts of the sum have
  /// no bit in common, and can be divided apart.
  template <int Tiles, int Lines, bool NoCarry>
  static TEXFFT_DEVICE TilePlace place(const Arguments& /*arguments*/, LineSum line) {
    if constexpr (Tiles == 1) return {0, line.first + line.ahead};
    const unsigned rest = line.ahead % Lines;
    const unsigned near = NoCarry ? line.first : line.first + rest;
    const unsigned tile = bounded_quotient<Lines, Index{Tiles} * Lines>(near);
    return {tile + line.ahead / Lines, near - tile * Lines + (NoCarry ? rest : 0)};
  }

  /// How many of a set's first `places` have a line.
  static TEXFFT_DEVICE int live_among(int places) { return lesser(places, Count); }

  /// The line of the tile that holds the mirror images of `line`, unless that is its own.
  static TEXFFT_DEVICE int partner(int line) { return line; }
};

/// Gives each tile the mirror images of its own points. A transform has `Count` lines, and line k holds the points k,
/// k + Count and so on, so its mirror is line (Centre - k) mod Count. Places come in bands of `Band`: one band counts
/// up from the axis of symmetry, and the next down. A line that is its own mirror pairs with the other such line, if
/// there is one. `Centre` is 0 unless Count is even.
template <int Count, int Places, int Band, class Centre>
struct MirroredLines {
  static constexpr bool kPadded = Count != Places;
  static constexpr int kColumns = Count;

  template <class LineNumber>
  static TEXFFT_DEVICE PlacedLine<LineNumber> line(const Arguments& arguments, LineNumber place) {
    const auto centre = static_cast<unsigned>(Centre::of(arguments));
    const auto in_set = static_cast<unsigned>(place % Places);
    const unsigned band = bounded_quotient<Band, Places>(in_set);
    const unsigned step = in_set - (band + 1) / 2 * Band;
    const bool counts_up = band % 2 == 0;
    const unsigned up = (centre + 1) / 2 + step;
    const unsigned down = centre % 2 == 0 && step == 0 ? up + Count / 2 : centre + Count - up;
    const bool live = !kPadded || (step < kSteps && (Count % 2 == 0 || counts_up || step > 0));
    return {place / Places * Count + (counts_up ? up : down) % Count, live};
  }

  template <int Tiles, int Lines, bool NoCarry>
  static TEXFFT_DEVICE TilePlace place(const Arguments& arguments, LineSum line) {
    constexpr unsigned kTilePairs = Lines / (2 * Band);  // of bands
    const auto centre = static_cast<unsigned>(Centre::of(arguments));
    const unsigned sum = line.first + line.ahead;
    const unsigned set = Tiles * Lines == Places ? 0 : bounded_quotient<Count, Index{Tiles} * Lines>(sum);
    const unsigned up = kIsFixed<Centre> ? sum - set * Count : (sum + Count - (centre + 1) / 2 % Count) % Count;
    const unsigned down = Count - centre % 2 - up;
    const bool counts_up = up < kSteps;
    const unsigned step = counts_up ? up : Count % 2 == 0 && down == kSteps ? 0 : down;
    const unsigned in_set = bounded_quotient<Band, kSteps>(step);
    const unsigned pair = set * (Places / (2 * Band)) + in_set;
    const unsigned tile = bounded_quotient<kTilePairs, Index{Tiles} * kTilePairs>(pair);
    return {tile, (pair - tile * kTilePairs) * 2 * Band + step - in_set * Band + (counts_up ? 0 : Band)};
  }

  static TEXFFT_DEVICE int live_among(int places) { return lesser(places, 2 * kSteps) - (places > 0 ? Count % 2 : 0); }

  static TEXFFT_DEVICE int partner(int line) {
    if constexpr (is_power_of_two(Band)) return line ^ Band;
    return bounded_quotient<Band, kMostThreads>(line) % 2 == 0 ? line + Band : line - Band;
  }

 private:
  static constexpr unsigned kSteps = (Count + 1) / 2;
};

/// `Order` over groups of `Width` lines that lie side by side in memory, and so stay side by side in a tile.
template <int Width, class Order>
struct LinesInGroups {
  static constexpr bool kPadded = Order::kPadded;
  static constexpr int kColumns = Order::kColumns;

  template <class LineNumber>
  static TEXFFT_DEVICE PlacedLine<LineNumber> line(const Arguments& arguments, LineNumber place) {
    const PlacedLine<LineNumber> group = Order::line(arguments, place / Width);
    return {group.line * Width + place % Width, group.live};
  }

  static TEXFFT_DEVICE int partner(int line) { return Order::partner(line / Width) * Width + line % Width; }
};

}  // namespace texfft::detail
