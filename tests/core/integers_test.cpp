#include <gtest/gtest.h>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

template <Index kBound, unsigned... kDivisors>
void expect_exact_quotients() {
  for (unsigned number = 0; number < kBound; ++number) {
    ASSERT_TRUE((... && (bounded_quotient<kDivisors, kBound>(number) == number / kDivisors))) << number;
    ASSERT_TRUE((... && (bounded_remainder<kDivisors, kBound>(number) == number % kDivisors))) << number;
  }
}

TEST(Integers, ABoundedQuotientIsExactUpToItsBound) {
  expect_exact_quotients<7, 1, 3, 6, 7, 9>();
  expect_exact_quotients<1024, 3, 7, 25, 31, 32, 513, 1023>();
  expect_exact_quotients<32768, 3, 7, 31, 1025, 16385, 29791, 32767>();
  expect_exact_quotients<32769, 3, 7, 32767>();
}

}  // namespace
}  // namespace texfft::detail
