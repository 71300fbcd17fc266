#pragma once

#include <bit>
#include <functional>
#include <numeric>

#include <texfft/core/device/integers.cuh>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// The least power of two that is not below `value`.
constexpr Index ceil_power_of_two(Index value) { return power_of_two(ceil_log2(value)); }

template <class Range>
Index product_of(const Range& factors) {
  return std::accumulate(factors.begin(), factors.end(), Index{1}, std::multiplies<Index>());
}

}  // namespace texfft::detail
