#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <texfft/tests/support/array.hpp>

namespace texfft::test {

/// A row in any format, which starts one element past an aligned address.
class Stored : public Array {
 public:
  Stored(Device device, ElementType type, Index count)
      : Array(device, type, {count}, {}, 1), type_(type), count_(count) {}

  /// Fills it with seeded values within half of `range`, and returns them as they are stored.
  [[nodiscard]] Values randomise(std::uint64_t seed, long double range = 1) const {
    Values values = random_values(count_, {Precision::f32, type_.domain}, seed);
    for (Exact& value : values) value *= range;
    write(values);
    return read();
  }

  /// Whether every element is that of `exact`, rounded to the nearest. The arithmetic may be off by a small part of the
  /// largest of `beside`.
  [[nodiscard]] testing::AssertionResult holds_rounded(const Values& exact, const Values& beside) const {
    if (!guards_intact()) return testing::AssertionFailure() << "memory around the array was written";
    long double slack = 0;
    for (const Exact& value : beside) slack = std::max(slack, std::abs(value));
    slack *= type_.precision == Precision::f32 ? 4e-6L : 8e-15L;
    const Values actual = read();
    for (Index i = 0; i < count_; ++i) {
      if (is_rounded(actual[i].real(), exact[i].real(), slack) && is_rounded(actual[i].imag(), exact[i].imag(), slack))
        continue;
      return testing::AssertionFailure() << "element " << i << " is " << actual[i] << ", not " << exact[i];
    }
    return testing::AssertionSuccess();
  }

 private:
  [[nodiscard]] bool is_rounded(long double stored, long double exact, long double slack) const {
    using enum ElementFormat;
    if (type_.format != native) slack += std::ldexp(std::abs(exact), -24);  // a double is narrowed by way of a float
    if (type_.format == i8 || type_.format == i16) {
      const long double most = type_.format == i8 ? 127 : 32767;
      return std::abs(stored - std::clamp(exact, -most - 1, most)) <= 0.5 + slack;
    }
    const int digits = type_.format == f16 ? 11 : type_.format == bf16 ? 8 : 64;
    return std::abs(stored - exact) <= std::ldexp(1.0L, std::ilogb(std::abs(exact) + slack) - digits) + slack;
  }

  ElementType type_;
  Index count_;
};

}  // namespace texfft::test
