#pragma once

#include <texfft/core/error.hpp>
#include <texfft/core/types.hpp>

namespace texfft {

/// The length to pad to: the least one, not below `target`, that has no prime factor over 7 and is within the limit on
/// lengths. For real data it is also even, unless it is 1. A target of 0 gives 0.
///
/// Throws InvalidArgument for a negative target, or one over the limit of 2^30.
Index next_fast_length(Index target, Domain domain = Domain::complex);

}  // namespace texfft
