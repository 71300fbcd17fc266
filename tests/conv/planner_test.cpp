// The choice of tiles, which needs no GPU.

#include <gtest/gtest.h>

#include <texfft/core/text.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/planning.hpp>

namespace texfft::test {
namespace {

detail::OverlapSave planned(const Convolution& convolution, const detail::Target& target) {
  return test::plan_convolution(convolution, target);
}

Convolution cube(Index extent, Index taps) {
  return {.signal = Shape(3, extent), .filter = Shape(3, taps), .mode = Mode::same};
}

TEST(ConvPlanner, ALargeFilterPadsAVolumeToASmoothSize) {
  const detail::Tiles tiles = planned(cube(256, 63), {h100()}).tiles;
  EXPECT_EQ(tiles.lengths(), (Shape{320, 320, 160}));
  EXPECT_EQ(tiles.count, 1);
}

TEST(ConvPlanner, ASourceOfPowersOfTwoGetsSuchTiles) {
  EXPECT_TRUE(planned(cube(256, 63), {.limits = h100(), .only_binary = "a reason"}).tiles.is_binary());
}

TEST(ConvPlanner, TheWorkspaceOfAHugeVolumeStaysBounded) {
  EXPECT_LE(planned(cube(2000, 63), {h100()}).convolve.regions.at(detail::Slot::scratch), 48 * h100().l2_bytes);
}

TEST(ConvPlanner, ImagesAndVolumesWithLargeFiltersFitEveryGpu) {
  Dice dice(7);
  for (int i = 0; i < 40; ++i) {
    Convolution convolution = {.precision = dice.pick({Precision::f32, Precision::f64}),
                               .domain = dice.pick({Domain::real, Domain::complex})};
    const Index most = i % 2 == 0 ? 9000 : 400;
    for (int axis = 0; axis < 2 + i % 2; ++axis) {
      convolution.signal.push_back(dice.between(1, most));
      convolution.filter.push_back(dice.extent(most));
    }
    for (const detail::Limits& gpu : every_gpu()) {
      SCOPED_TRACE(detail::concat(gpu.name, ": ", text_of(convolution)));
      const detail::Tiles tiles = planned(convolution, {gpu, convolution.precision}).tiles;
      const Shape output = output_shape(convolution);
      for (std::size_t axis = 0; axis < output.size(); ++axis) {
        EXPECT_GE(tiles.axes[axis].lead, convolution.filter[axis] - 1);
        EXPECT_GE(tiles.axes[axis].step * tiles.axes[axis].count, output[axis]);
      }
    }
  }
}

}  // namespace
}  // namespace texfft::test
