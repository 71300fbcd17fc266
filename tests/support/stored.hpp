#pragma once

#include <gtest/gtest.h>

#include <texfft/tests/support/array.hpp>

namespace texfft::test {

/// Whether every element is that of `exact`, rounded to the nearest. The arithmetic may be off by a small part of the
/// largest of `beside`.
testing::AssertionResult are_rounded(ElementType type, const Values& actual, const Values& exact, const Values& beside);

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

  [[nodiscard]] testing::AssertionResult holds_rounded(const Values& exact, const Values& beside) const {
    if (!guards_intact()) return testing::AssertionFailure() << "memory around the array was written";
    return are_rounded(type_, read(), exact, beside);
  }

 private:
  ElementType type_;
  Index count_;
};

}  // namespace texfft::test
