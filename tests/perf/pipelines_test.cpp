#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include <texfft/fft/device/conv/border.cuh>
#include <texfft/perf/contenders/cufft_tiles.hpp>
#include <texfft/perf/device/overlap.cuh>
#include <texfft/perf/suites/suites.hpp>

namespace texfft::perf {
namespace {

using enum Pipeline::Cut;
using enum Pipeline::Glue;

void expect_offered(const Case& subject, const std::vector<Pipeline>& wanted) {
  const auto offered = cufft_pipelines(subject);
  for (const Pipeline& pipeline : wanted) {
    EXPECT_EQ(std::ranges::count(offered, pipeline), 1) << describe(subject) << ", " << label_of(pipeline).variant;
  }
}

TEST(Pipelines, OfferCufftItsBestSizes) {
  expect_offered(
      {.op = Op::conv_real, .shape = {4096, 4096}, .filter = {15, 15}},
      {{whole, {4116, 4116}}, {whole, {4224, 4224}}, {tiles, {256, 256}}, {tiles, {256, 256}, paired_callbacks}});
  EXPECT_EQ(cufft_pipelines({.op = Op::conv_real, .shape = {4096, 4096}, .filter = {3, 3}}).front(),
            (Pipeline{tiles, {512, 512}, paired_callbacks}));
  expect_offered({.op = Op::conv_real, .shape = {2000, 2000}, .filter = {7, 6}},
                 {{whole, {2048, 2048}}, {whole, {2048, 2048}, callbacks}});
  expect_offered(
      {.op = Op::conv_complex, .shape = {1 << 27}, .filter = {65}},
      {{segments, {4096}}, {segments, {8192}}, {segments, {4096}, callbacks}, {segments, {8192}, callbacks}});
  expect_offered({.op = Op::conv_real, .shape = {512, 512, 512}, .filter = {31, 31, 31}},
                 {{whole, {560, 560, 560}}, {whole, {576, 576, 576}}, {tiles, {128, 128, 128}}});
  expect_offered({.op = Op::conv_real, .shape = {100}, .filter = {100}}, {{whole, {200}}, {whole, {256}, callbacks}});
}

TEST(Pipelines, EveryCaseOfTheSuiteHasCallbacksAndFewPlans) {
  for (const Contest& contest : contests_of(Suite::conv, {}, Device::gpu(0))) {
    const auto count = [&](std::string_view name) {
      return std::ranges::count_if(contest.entries,
                                   [&](const Entry& entry) { return entry.label.contender.starts_with(name); });
    };
    EXPECT_GE(count("cufft-callbacks"), 1) << describe(contest.subject);
    EXPECT_GT(count("cufft"), count("cufft-callbacks")) << describe(contest.subject);
    EXPECT_LE(count("cufft"), contest.subject.filter == Shape{17} ? 2 : 6) << describe(contest.subject);
  }
}

/// A filter whose only tap is at (`dz`, `dy`, `dx`) rotates each tile, and must shift the signal over its border.
template <class Point, Tiling Tiles, bool Nearest>
void expect_shift(Index dz, Index dy, Index dx) {
  using Callbacks = Overlap<float, Point, Tiles, Nearest>;
  const auto [z, y, x] = Tiles;
  const std::pair<TileAxis, Index> shifts[] = {{x, dx}, {y, dy}, {z, dz}};
  const Index pair = std::is_same_v<Point, float> ? 1 : 2;
  std::vector<float> signal(z.extent * y.extent * x.extent);
  std::iota(signal.begin(), signal.end(), 1.0F);
  std::vector<float> output(signal.size() + 1, -1);
  for (Index offset = 0; offset < (tile_count(Tiles) + pair - 1) / pair * tile_size(Tiles); ++offset) {
    Index from = offset;
    for (Index stride = 1; const auto& [axis, shift] : shifts) {
      const Index element = offset / stride % axis.tile;
      from += ((element + axis.tile - shift) % axis.tile - element) * stride;
      stride *= axis.tile;
    }
    Callbacks::store(output.data(), offset, Callbacks::load(signal.data(), from));
  }
  const auto border = Nearest ? detail::Border::nearest : detail::Border::zero;
  for (Index i = 0; i < std::ssize(signal); ++i) {
    Index from = 0;
    bool exists = true;
    for (Index stride = 1; const auto& [axis, shift] : shifts) {
      const Index at = detail::fold(border, i / stride % axis.extent + axis.skip - axis.lead - shift, axis.extent);
      exists &= at >= 0;
      from += at * stride;
      stride *= axis.extent;
    }
    ASSERT_EQ(output[i], exists ? signal[from] : 0) << i;
  }
  EXPECT_EQ(output.back(), -1);
}

TEST(Callbacks, ShiftASignalAnImageAndAVolumeOverTheirBorders) {
  constexpr Tiling kSignal{.x = {.extent = 47, .tile = 16, .step = 10, .count = 5, .lead = 3, .skip = 5}};
  constexpr Tiling kImage{.y = {.extent = 13, .tile = 8, .step = 5, .count = 3, .lead = 2, .skip = 3}, .x = kSignal.x};
  constexpr Tiling kVolume{{.extent = 5, .tile = 4, .step = 2, .count = 3, .lead = 1, .skip = 2}, kImage.y, kImage.x};
  for (const int last : {0, 1}) {
    expect_shift<float, kSignal, false>(0, 0, 5 * last);
    expect_shift<Complex<float>, kSignal, false>(0, 0, 5 * last);
    expect_shift<float, kImage, true>(0, 3 * last, 5 * last);
    expect_shift<Complex<float>, kImage, true>(0, 3 * last, 5 * last);
    expect_shift<float, kVolume, true>(2 * last, 3 * last, 5 * last);
    expect_shift<Complex<float>, kVolume, true>(2 * last, 3 * last, 5 * last);
  }
}

}  // namespace
}  // namespace texfft::perf
