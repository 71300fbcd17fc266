#include <texfft/fft/planner/passes/chain.hpp>

#include <algorithm>
#include <ranges>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// A pass for each digit of `axis`, in its order. The outer index of each is the frequency of the digits before it.
void add_passes(const Values& extents, const Split& axis, std::vector<Pass>& passes) {
  Butterflies butterflies = {.binary = is_power_of_two(product_of(axis.lengths))};
  Index packed = 1;
  for (std::size_t i = 0; i + 1 < axis.packed_axes.size(); ++i)
    butterflies.axis_starts |= packed *= axis.packed_axes[i];
  Weights outer(extents.size());
  for (std::size_t i = 0; i < axis.digits.size(); ++i) {
    passes.push_back({.extents = extents, .digit = axis.digits[i], .body = {{butterflies, at_positions(outer)}}});
    outer[axis.digits[i]] = butterflies.outer_points;
    butterflies.outer_points *= axis.lengths[i];
  }
}

}  // namespace

Values Pass::extents_after() const {
  Values after = extents;
  if (real) after[digit].n = length() / 2 + 1;
  return after;
}

Digits Pass::mirrored_digits() const {
  if (!store || store->format != Format::half_spectrum) return {};
  const Weights& position = store->location.position;
  Digits digits;
  for (int other = 0; other < std::ssize(position); ++other) {
    if (position[other] != 0 && other != digit) digits.push_back(other);
  }
  return sorted_by(digits, position);
}

std::vector<Pass> forward_passes(const Values& extents, const std::vector<Split>& axes) {
  std::vector<Pass> passes;
  for (const Split& axis : axes) add_passes(extents, axis, passes);
  return passes;
}

std::vector<Pass> returning_passes(const Values& extents, const std::vector<Split>& axes) {
  std::vector<Pass> passes;
  for (const Split& axis : axes | std::views::reverse) add_passes(extents, axis.reversed(), passes);
  return passes;
}

std::vector<Pass> round_trip(const Values& extents, const std::vector<Split>& axes, const Policy& spectrum) {
  std::vector<Pass> passes = forward_passes(extents, axes);
  const std::vector<Pass> back = returning_passes(extents, axes);
  passes.back().body.insert(passes.back().body.end(), {spectrum, {Pointwise::conjugate}, back.front().body.front()});
  passes.insert(passes.end(), back.begin() + 1, back.end());
  return passes;
}

Weights spectrum_weights(std::size_t count, const std::vector<Split>& axes, bool handed_over) {
  Split all;
  for (const Split& axis : axes) {
    all.digits.insert(all.digits.end(), axis.digits.begin(), axis.digits.end());
    all.lengths.insert(all.lengths.end(), axis.lengths.begin(), axis.lengths.end());
  }
  if (handed_over) {  // the middle pass's own digit becomes the slowest
    std::rotate(all.digits.begin(), all.digits.end() - 1, all.digits.end());
    std::rotate(all.lengths.begin(), all.lengths.end() - 1, all.lengths.end());
  }
  return all.signal_weights(count);
}

}  // namespace texfft::detail
