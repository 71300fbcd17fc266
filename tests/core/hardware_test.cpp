// The contracts of core/device/hardware.cuh. Run on a GPU too, these cases hold the emulator to the hardware.

#include <cmath>
#include <complex>
#include <numbers>

#include <texfft/lut/table_memory.hpp>
#include <texfft/tests/emulator/fixture.hpp>

namespace texfft::emulator {
namespace {

using Hardware = test::GpuTest;
using Point = std::complex<float>;

/// Samples, at each (x, y), a texture of 8 by 2 whose texel (i, j) is i + j 100.
std::vector<float> sample(Storage storage, const std::vector<Point>& places, bool by_integers = false) {
  const auto kernel = load(R"(
    TEXFFT_KERNEL(32, 1) kernel(TextureHandle texture, const Complex<float>* at, bool by_integers, float* out) {
      const auto [x, y] = at[thread_index()];
      out[thread_index()] =
          by_integers ? texture_fetch<float>(texture, int(x), int(y)) : texture_sample<float>(texture, x, y);
    })");
  const std::vector<float> texels = {0, 1, 2, 3, 4, 5, 6, 7, 100, 101, 102, 103, 104, 105, 106, 107};
  struct Texture : detail::TableMemory {
    using TableMemory::build;
  } texture;
  texture.build(0, storage, {8, 2}, sizeof(float), [&](void* entries, Index pitch, Stream stream) {
    constexpr Index kRow = 8 * sizeof(float);
    detail::check(cudaMemcpy2DAsync(entries, pitch, texels.data(), kRow, kRow, 2, cudaMemcpyDefault, stream),
                  "filling");
  });
  const auto at = to_gpu(places);
  const auto out = detail::allocate(0, places.size() * sizeof(float));
  kernel->launch({.threads = static_cast<int>(places.size())}, nullptr, texture.handle().texture, at.get(), by_integers,
                 out.get());
  return to_host<float>(out.get(), places.size());
}

TEST_F(Hardware, PointSamplesAreClampedAndIntegersNameTexels) {
  for (const Storage storage : {Storage::texture2d, Storage::texture2d_pitched}) {
    EXPECT_EQ(sample(storage, {{0, 0}, {2.9F, 1}, {-3, 0.5F}, {99, 99}}), std::vector<float>({0, 102, 0, 107}));
    EXPECT_EQ(sample(storage, {{0, 0}, {2, 1}, {7, 0}}, true), std::vector<float>({0, 102, 7}));
  }
}

TEST_F(Hardware, TheLinearFilterHasEightFractionBits) {
  EXPECT_EQ(sample(Storage::texture2d_filtered, {{2.5F, 0.5F}, {2.75F, 1}, {0.501F, 0.5F}, {0.504F, 0.5F}, {9, 0}}),
            std::vector<float>({2, 52.25F, 0, 1.0F / 256, 7}));
}

TEST_F(Hardware, SinesAndCosinesHaveTheirStatedErrors) {
  const auto kernel = load(R"(
    TEXFFT_KERNEL(1024, 1) kernel(Complex<float>* out) {
      const float x = (thread_index() - 512) / 512.0F;
      out[2 * thread_index()] = exp_j_pi(x);
      out[2 * thread_index() + 1] = fast_exp_j(3 * x);
    })");
  const auto out = detail::allocate(0, 2048 * sizeof(Point));
  kernel->launch({.threads = 1024}, nullptr, out.get());
  const auto values = to_host<Point>(out.get(), 2048);
  double precise = 0;
  double fast = 0;
  for (int i = 0; i < 1024; ++i) {
    const double x = (i - 512) / 512.0;
    precise = std::max(precise, std::abs(std::complex<double>(values[2 * i]) - std::polar(1.0, std::numbers::pi * x)));
    fast = std::max(fast, std::abs(std::complex<double>(values[2 * i + 1]) - std::polar(1.0, 3 * x)));
  }
  EXPECT_LT(precise, 0x1p-23);
  EXPECT_LT(fast, 0x1p-20);
  EXPECT_GT(fast, 0x1p-23);
}

TEST_F(Hardware, EachKernelHasItsOwnConstants) {
  const std::string text = R"(
    extern "C" { TEXFFT_CONSTANT int bank[2]; }
    template <int N> TEXFFT_KERNEL(1, 1) kernel(int* out) { out[N] = bank[1]; })";
  const std::vector kernels = {load(text, "kernel<0>"), load(text, "kernel<1>")};
  const auto out = detail::allocate(0, 2 * sizeof(int));
  for (int i = 0; i < 2; ++i) {
    const std::vector values = {0, 10 + i};
    detail::copy_now(0, kernels[i]->variable("bank"), values.data(), 2 * sizeof(int));
  }
  for (const auto& kernel : kernels) kernel->launch({}, nullptr, out.get());
  EXPECT_EQ(to_host<int>(out.get(), 2), std::vector({10, 11}));
}

}  // namespace
}  // namespace texfft::emulator
