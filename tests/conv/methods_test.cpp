// Small convolutions, sent by tuning entries down the roads that the planner keeps for large ones.

#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::test {
namespace {

class ConvMethods : public GpuTest {
 protected:
  /// `words` must be in the convolver's description.
  static void expect_right(const Convolution& convolution, const std::string& tuning, const std::string& words) {
    const TemporaryFile file("tuning", tuning);
    Options tuned = options();
    tuned.tuning = file.path();
    const Values filter = random_values(count_of(convolution.filter), type_of(convolution), 1);
    const Convolver convolver = make_convolver(convolution, filter, tuned);
    ASSERT_NE(convolver.describe().find(words), std::string::npos) << convolver;
    expect_matches_reference(convolver, filter, random_values(count_of(convolution.signal), type_of(convolution), 2));
  }
};

TEST_F(ConvMethods, PlanesOfAVolumeMeetInABlock) {
  expect_right({.signal = {33, 20, 70}, .filter = {3, 4, 5}, .mode = Mode::same, .boundary = Boundary::reflect},
               "f32 tile 3x4x5 | 0 | 5*5*5", "launch 2: one block, 32 x 32 x 32");
}

TEST_F(ConvMethods, PlanesOfAVolumeTrailThroughARing) {
  expect_right({.signal = {40, 30, 30}, .filter = {3, 4, 5}, .domain = Domain::complex},
               "f32 tile 3x4x5 | 0 | 4*4*4\nf32 conv 4x4x4 | 0 | 4>4*4*4>4 p4 t128 r1 lag32 discard", "discard");
}

}  // namespace
}  // namespace texfft::test
