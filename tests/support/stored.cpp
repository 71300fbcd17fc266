#include <texfft/tests/support/stored.hpp>

#include <algorithm>
#include <cmath>

namespace texfft::test {
namespace {

bool is_rounded(ElementType type, long double stored, long double exact, long double slack) {
  using enum ElementFormat;
  if (type.format != native) slack += std::ldexp(std::abs(exact), -24);  // a double is narrowed by way of a float
  if (type.format == i8 || type.format == i16) {
    const long double most = type.format == i8 ? 127 : 32767;
    return std::abs(stored - std::clamp(exact, -most - 1, most)) <= 0.5 + slack;
  }
  const int digits = type.format == f16 ? 11 : type.format == bf16 ? 8 : 64;
  return std::abs(stored - exact) <= std::ldexp(1.0L, std::ilogb(std::abs(exact) + slack) - digits) + slack;
}

}  // namespace

testing::AssertionResult are_rounded(ElementType type, const Values& actual, const Values& exact,
                                     const Values& beside) {
  long double slack = 0;
  for (const Exact& value : beside) slack = std::max(slack, std::abs(value));
  slack *= type.precision == Precision::f32 ? 4e-6L : 8e-15L;
  for (Index i = 0; i < std::ssize(actual); ++i) {
    if (is_rounded(type, actual[i].real(), exact[i].real(), slack) &&
        is_rounded(type, actual[i].imag(), exact[i].imag(), slack))
      continue;
    return testing::AssertionFailure() << "element " << i << " is " << actual[i] << ", not " << exact[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace texfft::test
