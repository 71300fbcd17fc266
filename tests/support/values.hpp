#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include <texfft/core/types.hpp>

namespace texfft::test {

using Exact = std::complex<long double>;

/// An array's elements in C order, whatever their type. Real ones have no imaginary part.
using Values = std::vector<Exact>;

/// Uniform in [-0.5, 0.5) or over all of an integer format, and exact in `type`.
Values random_values(Index count, ElementType type, std::uint64_t seed = 1);

/// |actual - expected| / |expected| in the L2 norm, or |actual| if all zeros are expected. NaN if any value is.
double relative_error(const Values& actual, const Values& expected);

/// The product of the extents.
Index count_of(const Shape& shape);

/// Moves `index` to the next position of `shape` in C order, and from the last to the first.
void advance(Shape& index, const Shape& shape);

}  // namespace texfft::test
