#pragma once

#include <algorithm>
#include <vector>

#include <texfft/core/device/integers.cuh>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// With their repeats, smallest first; none for 1.
inline std::vector<Index> prime_factors(Index value) {
  std::vector<Index> primes;
  for (Index prime = 2; prime * prime <= value; ++prime) {
    for (; value % prime == 0; value /= prime) primes.push_back(prime);
  }
  if (value > 1) primes.push_back(value);
  return primes;
}

/// Whether no prime factor of `value`, which is positive, exceeds `largest_prime`.
constexpr bool is_smooth(Index value, Index largest_prime) {
  for (Index prime = 2; prime <= largest_prime; ++prime) {
    while (value % prime == 0) value /= prime;
  }
  return value == 1;
}

/// The least number whose powers are all the others, modulo an odd prime.
inline Index generator_of(Index prime) {
  const std::vector<Index> factors = prime_factors(prime - 1);
  for (Index base = 2;; ++base) {
    const auto repeats_early = [&](Index factor) { return modular_power(base, (prime - 1) / factor, prime) == 1; };
    if (std::ranges::none_of(factors, repeats_early)) return base;
  }
}

/// From 1 up to `value`.
inline std::vector<Index> divisors(Index value) {
  std::vector<Index> found = {1};
  for (const Index prime : prime_factors(value)) {
    for (std::size_t i = 0, count = found.size(); i < count; ++i) found.push_back(found[i] * prime);
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
  }
  return found;
}

}  // namespace texfft::detail
