#pragma once

#include <texfft/fft/planner/passes/chain.hpp>

namespace texfft::detail {

/// The passes of one launch, and its unit of work: the least set of points that they can finish among themselves.
struct Unit {
  std::vector<Pass> passes;
  Weights order;      ///< as the chain's
  Digits inner;       ///< vary within a unit
  Digits outer;       ///< count the units, fastest first
  Index columns = 1;  ///< of which it takes a strip

  /// Several passes also take in `strip` neighbouring columns, so that their rows fill cache lines.
  static Unit of(std::vector<Pass> passes, Weights order, Index strip);

  [[nodiscard]] Index count() const { return product_of(passes.front().extents, outer); }

  /// The digit that lies contiguous at one end of a pass. An end that was left out follows `order`.
  [[nodiscard]] int fastest_at(const Pass& pass, const std::optional<Transfer>& end) const;
  /// The distances at the end where neighbouring lines are neighbours in memory, if there is one. Lines are numbered to
  /// follow them.
  [[nodiscard]] Weights line_distances(const Pass& pass) const;
  /// The digit of the columns that lie side by side, if the pass has mirrored lines that do not.
  [[nodiscard]] std::optional<int> across_mirrored(const Pass& pass) const;
};

/// The digits that vary in any pass, and always the batch, from fastest to slowest.
Digits digits_in_order(const std::vector<Pass>& passes, const Weights& distances);

}  // namespace texfft::detail
