#pragma once

#include <vector>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/cpu/loops.hpp>
#include <texfft/fft/cpu/passes.hpp>

namespace texfft::detail::cpu {

/// How the CPU computes a step from transforms that its butterflies can do.
struct Scheme {
  bool paired;              ///< an even number of reals travel as the parts of half as many points
  Index points;             ///< of the transform within the step
  Domain domain;            ///< real if they are an odd number of reals, which need only the lower half of the result
  Index transformed;        ///< the length that the butterflies see: `points`, or Bluestein's padded length
  bool in_lanes;            ///< each lane of a vector holds a line; otherwise lines go one by one, in passes
  std::vector<Loop> loops;  ///< over the lines

  [[nodiscard]] bool bluestein() const { return transformed != points; }
};

/// The time of a transform in a tile, in units of one point in one radix-2 stage. No factor exceeds kLargestUnrolled.
inline double cost_of(Index length) {
  double stages = 0;
  for (const Index prime : prime_factors(length)) stages += prime == 2 ? 1 : 1 + 0.35 * static_cast<double>(prime);
  return stages * static_cast<double>(length);
}

/// The cheapest length for a convolution that needs `least` points.
inline Index padded_length(Index least) {
  std::vector<Index> lengths = {1, 3, 5, 7, 9, 15, 21, 25, 27, 35, 45};
  for (Index& length : lengths) length <<= ceil_log2(ceil_div(least, length));
  return std::ranges::min(lengths, {}, cost_of);
}

/// Beyond this a tile of whole rows leaves the second-level cache, and passes are faster.
inline constexpr Index kMaxRowLength = 2048;
/// The same with a large prime factor, whose pass seldom fills its lanes.
inline constexpr Index kMaxRaderRowLength = 16384;
/// Passes over one column use a sliver of each cache line, so columns stay in tiles for much longer.
inline constexpr Index kMaxColumnLength = 65536;

inline Scheme scheme_of(const Step& step, int lanes) {
  const bool paired = step.kind != Kind::complex && step.length % 2 == 0;
  const Index points = paired ? step.length / 2 : step.length;
  const Domain domain = step.kind == Kind::complex || paired ? Domain::complex : Domain::real;
  const std::vector<Loop> loops = loops_of(step);

  // A prime is never split between passes, so its pass has only the other factors to fill the lanes with.
  const Index prime = points == 1 ? 1 : prime_factors(points).back();
  const bool unrolled = prime <= kLargestUnrolled;
  const bool suits_passes = unrolled || (2 * points > lanes * prime && prime <= kMaxColumnLength);
  const Index longest = runs_across(step) ? kMaxColumnLength : unrolled ? kMaxRowLength : kMaxRaderRowLength;
  const bool in_lanes = points < kMinPassesLength || (points <= longest && 2 * count_of(loops) > lanes);
  if (in_lanes || suits_passes) return {paired, points, domain, points, in_lanes, loops};
  // The chirp is even, so for a whole spectrum its two ends may share a place.
  const Index padded = padded_length(domain == Domain::real ? points + points / 2 : 2 * points - 2);
  return {paired, points, domain, padded, false, loops};
}

}  // namespace texfft::detail::cpu
