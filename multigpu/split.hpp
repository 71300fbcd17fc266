#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include <texfft/core/integers.hpp>
#include <texfft/multigpu/sharing.hpp>

/// Who gets which part of an array. Plain data: nothing here touches a device.
namespace texfft::detail::multi {

struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
  [[nodiscard]] bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const Range&) const = default;
};

/// A dense array seen as (outer, extent, inner), to be cut along the middle axis.
struct Cut {
  ElementType type;
  Index outer = 1;
  Index extent = 0;
  Index inner = 0;

  [[nodiscard]] Range all() const { return {0, extent}; }
  [[nodiscard]] Index inner_bytes() const { return inner * static_cast<Index>(type.bytes()); }
  [[nodiscard]] Index bytes(Range range) const { return outer * range.size() * inner_bytes(); }
  [[nodiscard]] Share share(Range range) const { return {outer, extent, inner, range.begin, range.size()}; }
  bool operator==(const Cut&) const = default;
};

/// The axes [first, last) of `shape`, merged, become the middle one.
inline Cut cut_of(ElementType type, const Shape& shape, int first, int last) {
  const auto product = [&](Index from, Index to) {
    return product_of(Shape(shape.begin() + from, shape.begin() + to));
  };
  return {type, product(0, first), product(first, last), product(last, std::ssize(shape))};
}

/// Consecutive ranges that make [0, extent), in proportion to the weights, which are positive. Some may be empty.
inline std::vector<Range> split(Index extent, const std::vector<double>& weights) {
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  std::vector<Range> ranges;
  long double before = 0;
  Index begin = 0;
  for (const double weight : weights) {
    before += weight;
    // Rounding up gives a lone row to the first.
    const Index end = std::min(extent, static_cast<Index>(std::ceil(extent * before / total)));
    ranges.push_back({begin, end});
    begin = end;
  }
  ranges.back().end = extent;
  return ranges;
}

/// Consecutive ranges of `size` that make `range`; the last may be shorter.
inline std::vector<Range> chunks_of(Range range, Index size) {
  std::vector<Range> chunks;
  for (Index begin = range.begin; begin < range.end; begin += size) {
    chunks.push_back({begin, std::min(begin + size, range.end)});
  }
  return chunks;
}

/// How a convolution reaches along the cut axis: output i reads the signal from i + shift - (taps - 1) to i + shift.
struct Halo {
  Index taps = 1;  ///< at most `signal`
  Index shift = 0;
  Index signal = 0;
  Index output = 0;
  bool periodic = false;
};

/// A smaller problem of the same kind: it reads `input` and writes `computed`, of which `kept` is right. All three
/// count in the whole arrays, and the first two may pass the ends of a periodic signal.
struct Piece {
  Range input;
  Range computed;
  Range kept;
};

/// The piece that yields `kept`, which is not empty. Without a halo, rows are independent.
inline Piece piece_for(Range kept, const std::optional<Halo>& halo) {
  if (!halo) return {kept, kept, kept};
  Range input = {kept.begin + halo->shift - (halo->taps - 1), kept.end + halo->shift};
  if (!halo->periodic) {
    // At an end of the signal the piece's own border stands in. Any border folds within `taps` samples of that end.
    input.begin = std::clamp<Index>(input.begin, 0, halo->signal - halo->taps);
    input.end = std::clamp(input.end, halo->taps, halo->signal);
  }
  return {input, {input.begin, input.end + halo->output - halo->signal}, kept};
}

/// The same positions, as their holder counts them and as one who wants them does.
struct Overlap {
  Range held;
  Range wanted;
};

/// What `held` contributes to `wanted`, which may wrap once round each end of [0, extent).
inline std::vector<Overlap> overlaps(Range held, Range wanted, Index extent) {
  std::vector<Overlap> found;
  for (const Index turn : {-extent, Index{0}, extent}) {
    const Range common = {std::max(held.begin + turn, wanted.begin), std::min(held.end + turn, wanted.end)};
    if (common.size() > 0) found.push_back({{common.begin - turn, common.end - turn}, common});
  }
  return found;
}

}  // namespace texfft::detail::multi
