#include <texfft/fft/fast_length.hpp>

#include <texfft/core/factors.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::test {
namespace {

TEST(CpuFastLength, IsTheFirstThatASearchFinds) {
  for (const Domain domain : {Domain::real, Domain::complex}) {
    for (const Index first : {Index{2}, Index{44000}, (Index{1} << 29) - 3000}) {
      Index found = first;
      for (Index target = first; target <= first + 3000; ++target) {
        while (found < target || !detail::is_smooth(found, 7) || (domain == Domain::real && found % 2 == 1)) ++found;
        ASSERT_EQ(next_fast_length(target, domain), found) << target;
      }
    }
  }
}

TEST(CpuFastLength, KeepsWithinTheLimits) {
  EXPECT_EQ(next_fast_length(0), 0);
  EXPECT_EQ(next_fast_length(1, Domain::real), 1);
  EXPECT_EQ(next_fast_length((1 << 29) + 1), 1 << 30);
  EXPECT_EQ(next_fast_length(1 << 30), 1 << 30);
  EXPECT_TRUE(refuses([] { next_fast_length((1 << 30) + 1); }, "over the limit of 2^30"));
  EXPECT_TRUE(refuses([] { next_fast_length(-1); }, "is -1"));
}

}  // namespace
}  // namespace texfft::test
