#include <gtest/gtest.h>

#include <numbers>

#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

TEST(CpuReference, AgreesWithTheDefiningSum) {
  for (const Index length : {1, 2, 3, 7, 64, 100, 101, 231, 256}) {
    const Values points = random_values(length, {Precision::f64, Domain::complex});
    Values sums(length);
    for (Index k = 0; k < length; ++k) {
      for (Index n = 0; n < length; ++n) {
        sums[k] += points[n] * std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (n * k % length) / length);
      }
    }
    EXPECT_LT(relative_error(reference_dft(points), sums), 1e-18) << length;
  }
}

TEST(CpuReference, GuardsNoticeAStrayWrite) {
  const Array array(Device::cpu(), {Precision::f32, Domain::real}, {3}, {-2});
  array.write({1, 2, 3});
  EXPECT_EQ(*static_cast<float*>(array.data(-4)), 3);
  EXPECT_TRUE(array.guards_intact());
  *static_cast<float*>(array.data(-1)) = 0;
  EXPECT_FALSE(array.guards_intact());
}

}  // namespace
}  // namespace texfft::test
