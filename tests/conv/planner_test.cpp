// The choice of tiles, which needs no GPU.

#include <gtest/gtest.h>

#include <texfft/core/text.hpp>
#include <texfft/fft/codegen/loop_text.hpp>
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
  EXPECT_EQ(tiles.lengths(), (Shape{288, 288, 144}));
  EXPECT_EQ(tiles.count, 1);
}

std::string described(const Convolution& convolution) {
  return plan(graph_of(convolution, detail::Use::kept), detail::Target{h100()}).describe();
}

TEST(ConvPlanner, ATileHoldsOnlyWhatTheKeptOutputsNeed) {
  const auto lengths = [](const Convolution& convolution) {
    const detail::Tiles tiles = planned(convolution, {h100()}).tiles;
    EXPECT_EQ(tiles.count, 1);
    return tiles.lengths();
  };
  EXPECT_EQ(lengths(cube(128, 255)), (Shape{256, 256, 128}));
  EXPECT_EQ(lengths(cube(128, 1001)), (Shape{256, 256, 128}));
  EXPECT_EQ(lengths({.signal = {2048}, .filter = {2048}}), Shape{2048});
  EXPECT_EQ(
      lengths({.signal = {2048}, .filter = {9, 2048}, .domain = Domain::complex, .axes = {1}, .mode = Mode::circular}),
      Shape{2048});
}

TEST(ConvPlanner, SignalsAndBanksGetSmoothTilesWhereThoseSaveMuch) {
  const auto length = [](Index rows, Index samples, Index filters) {
    const Convolution convolution = {.signal = {rows, 1, samples}, .filter = {filters, samples}, .axes = {2}};
    return planned(convolution, {h100()}).tiles.tile_points();
  };
  EXPECT_EQ(length(600, 2500, 1), 2560);
  EXPECT_EQ(length(40, 2500, 16), 2560);
  EXPECT_EQ(length(80, 40000, 1), 40960);
  EXPECT_EQ(length(600, 3500, 1), 4096);
  EXPECT_EQ(length(1, 2500, 1), 2048);  // few rows share the kernels of powers of two
}

TEST(ConvPlanner, ALargeCircularFilterIsASpectralOperator) {
  EXPECT_TRUE(described({.signal = {9999, 4096}, .filter = {4096}, .mode = Mode::circular})
                  .starts_with("launch 1: one block, 2048 points"));
  EXPECT_TRUE(described({.signal = {1 << 26}, .filter = {4096}, .mode = Mode::circular}).starts_with("overlap-save"));
}

TEST(ConvPlanner, TilesServeWhereAnOperatorWouldOutgrowTheWorkspaceOrTheTable) {
  const Convolution planes = {.signal = {4096, 1024, 1024}, .filter = {1024, 1024}, .mode = Mode::circular};
  EXPECT_TRUE(described(planes).starts_with("overlap-save"));
  const Convolution row = {.signal = {1 << 14}, .filter = {2100}, .mode = Mode::circular};
  EXPECT_LE(planned(row, {.limits = h100(), .twiddle_stages = 13}).tiles.table_stages, 13);
}

TEST(ConvPlanner, OnlyShortFiltersAreSummedDirectly) {
  EXPECT_EQ(described({.signal = {99, 99}, .filter = {3, 3}}), "direct sum of 3 x 3 taps\n");
  EXPECT_EQ(described(cube(99, 2)), "direct sum of 2 x 2 x 2 taps\n");
  EXPECT_TRUE(described({.signal = {999}, .filter = {10}}).starts_with("overlap-save"));
  EXPECT_TRUE(described({.signal = {999}, .filter = {6}, .domain = Domain::complex}).starts_with("overlap-save"));
}

TEST(CpuDirectSums, CompileWithoutSpills) {
  const auto expect_no_spills = [](const detail::Graph& graph, std::size_t count) {
    const auto kernels = loop_kernels_of(plan(graph, detail::Target{h100()}).sections.back());
    EXPECT_EQ(kernels.size(), count);
    for (const auto& kernel : kernels) EXPECT_EQ(register_use(kernel, 90).stack_bytes, 0) << kernel.instantiation;
  };
  const Hook hook = {"auto on_store(auto y, auto at) { return y * at.scalar(0); }"};
  for (const Convolution& convolution :
       {Convolution{.signal = {9, 999}, .filter = {4}}, cube(99, 2),
        Convolution{.signal = {99, 99}, .filter = {3, 3}, .boundary = Boundary::mirror},
        Convolution{.signal = {9, 999}, .filter = {5}, .precision = Precision::f64, .domain = Domain::complex},
        Convolution{.signal = {999}, .filter = {9}, .output_format = ElementFormat::i8, .store_hook = hook}}) {
    expect_no_spills(graph_of(convolution, detail::Use::kept), 1);
  }
  using enum detail::CausalArray;
  detail::CausalProblem problem = {.length = 999, .taps = 4};
  for (const auto array : {signal, filter, pre_gate, post_gate, output_gradient, signal_gradient, filter_gradient})
    problem.format(array) = ElementFormat::bf16;
  expect_no_spills(graph_of(problem), 2);
}

TEST(ConvPlanner, ASourceOfPowersOfTwoGetsSuchTiles) {
  EXPECT_TRUE(planned(cube(256, 63), {.limits = h100(), .only_binary = "a reason"}).tiles.is_binary());
}

TEST(ConvPlanner, TheWorkspaceOfAHugeVolumeStaysBounded) {
  EXPECT_LE(planned(cube(2000, 63), {h100()}).convolve.regions.at(detail::Slot::scratch), 48 * h100().l2_bytes);
}

TEST(ConvPlanner, SignalsAndBanksWithLargeFiltersFitEveryGpu) {
  Dice dice(8);
  for (int i = 0; i < 100; ++i) {
    const Index samples = 9 + dice.extent(1 << 24);
    const Convolution convolution = {.signal = {1 + (1 << 25) / samples, 1, samples},
                                     .filter = {dice.pick({1, 5}), dice.between(10, samples)},
                                     .precision = dice.pick({Precision::f32, Precision::f64}),
                                     .domain = dice.pick({Domain::real, Domain::complex}),
                                     .axes = {2}};
    for (const detail::Limits& gpu : every_gpu())
      EXPECT_NO_THROW(planned(convolution, {gpu, convolution.precision})) << gpu.name << ": " << text_of(convolution);
  }
}

TEST(ConvPlanner, ImagesAndVolumesWithLargeFiltersFitEveryGpu) {
  Dice dice(7);
  for (int i = 0; i < 40; ++i) {
    Convolution convolution = {.precision = dice.pick({Precision::f32, Precision::f64}),
                               .domain = dice.pick({Domain::real, Domain::complex})};
    const Index most = i % 2 == 0 ? 9000 : 400;
    for (int axis = 0; axis < 2 + i % 2; ++axis) {
      convolution.signal.push_back(dice.between(2, most));
      convolution.filter.push_back(3 + dice.extent(most));
    }
    if (i % 3 == 0) {  // a bank
      convolution.axes = i % 2 == 0 ? std::vector{1, 2} : std::vector{1, 2, 3};
      convolution.filter.insert(convolution.filter.begin(), 3);
    }
    for (const detail::Limits& gpu : every_gpu()) {
      SCOPED_TRACE(detail::concat(gpu.name, ": ", text_of(convolution)));
      const detail::OverlapSave work = planned(convolution, {gpu, convolution.precision});
      for (std::size_t axis = 0; axis < work.tiles.axes.size(); ++axis) {
        const detail::AxisTiles& tiles = work.tiles.axes[axis];
        EXPECT_TRUE(tiles.count == 1 || tiles.lead >= work.geometry.convolved[axis].filter - 1);
        EXPECT_GE(tiles.step * tiles.count, work.geometry.convolved[axis].output);
      }
    }
  }
}

}  // namespace
}  // namespace texfft::test
