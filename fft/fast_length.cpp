#include <texfft/fft/fast_length.hpp>

#include <algorithm>

#include <texfft/core/text.hpp>
#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft {

Index next_fast_length(Index target, Domain domain) {
  using detail::kMaxLength;
  if (target < 0) throw InvalidArgument(detail::concat("the target length is ", target, ", but must be 0 or more"));
  if (target > kMaxLength) {
    throw InvalidArgument(
        detail::concat("the target length is ", target, ", over the limit of 2^", detail::kMaxStages));
  }
  if (target <= 1) return target;
  if (target > kMaxLength / 2) return kMaxLength;  // only powers of two may be so long

  // Each odd part is doubled until it reaches the target.
  Index best = kMaxLength;
  for (Index sevens = 1; sevens < best; sevens *= 7) {
    for (Index fives = sevens; fives < best; fives *= 5) {
      for (Index odd = fives; odd < best; odd *= 3) {
        Index length = domain == Domain::real ? 2 * odd : odd;
        while (length < target) length *= 2;
        best = std::min(best, length);
      }
    }
  }
  return best;
}

}  // namespace texfft
