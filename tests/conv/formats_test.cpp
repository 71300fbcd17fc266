#include <texfft/conv/streaming.hpp>
#include <texfft/multigpu/multi_convolver.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/narrow_convolution.hpp>

namespace texfft::test {
namespace {

TEXFFT_DEVICE_SUITE(ConvFormats);
using GpuConvFormats = GpuTest;
using enum ElementFormat;

Convolution with_formats(Convolution convolution, ElementFormat signal, ElementFormat filter, ElementFormat output) {
  convolution.signal_format = signal;
  convolution.filter_format = filter;
  convolution.output_format = output;
  return convolution;
}

Convolution rows() { return with_formats({.signal = {6, 301}, .filter = {17}}, i16, bf16, native); }

TEST_P(ConvFormats, AreConvertedOnTheWayInAndOut) {
  expect_convolves(rows(), options());
  const Convolution pairs = {
      .signal = {301}, .filter = {2, 17}, .domain = Domain::complex, .axes = {-1}, .operation = Operation::correlate};
  expect_convolves(with_formats(pairs, i8, f16, bf16), options());
  const Convolution image = {.signal = {20, 31, 3}, .filter = {3, 4, 1}, .axes = {0, 1}, .boundary = Boundary::mirror};
  expect_convolves(with_formats(image, f16, i8, i8), options());
  expect_convolves(with_formats({.signal = {3, 301}, .filter = {4}, .mode = Mode::same}, i8, f16, bf16), options());
  expect_convolves(with_formats({.signal = {3, 64}, .filter = {50}, .mode = Mode::circular}, i16, bf16, f16),
                   options());
}

TEST_P(ConvFormats, GoWithAnyConvolution) {
  Dice dice(1);
  for (int i = 0; i < by_device(200, 1, 12); ++i) {
    const auto any = [&] { return dice.pick({native, f16, bf16, i8, i16}); };
    const std::array formats = {any(), any(), any()};
    const Convolution convolution = with_formats(random_convolution(dice, 400, 30), formats[0], formats[1], formats[2]);
    expect_convolves(convolution, options());
  }
}

TEST_P(ConvFormats, Stream) {
  const Convolution whole =
      with_formats({.signal = {301}, .filter = {17}, .boundary = Boundary::reflect}, i16, bf16, native);
  expect_rounded_once(whole, device(), [&](const Stored& filter, const Stored& signal, const Stored& output) {
    Convolution pieces = whole;
    pieces.signal = {100};
    StreamingConvolver convolver(pieces, filter.data(), options());
    Index done = convolver.push(signal.data(), 33, output.data());
    done += convolver.push(signal.data(33), 268, output.data(done));
    EXPECT_EQ(convolver.finish(output.data(done)), 317 - done);
  });
}

TEST_F(GpuConvFormats, AreSharedAmongGpus) {
  expect_rounded_once(rows(), Device::cpu(), [&](const Stored& filter, const Stored& signal, const Stored& output) {
    MultiConvolver(rows(), filter.data(), {.gpus = {0, 0}}).execute(signal.data(), output.data());
  });
}

TEST(CpuConvFormats, AreNamedWhereTheyAreWrong) {
  const std::vector<float> floats(17);
  const Options cpu = {.device = Device::cpu()};
  EXPECT_TRUE(
      refuses([&] { const Convolver wrong(rows(), floats.data(), cpu); }, "holds float32, but must hold bfloat16"));
  const Convolver convolver(rows(), static_cast<const void*>(floats.data()), cpu);
  EXPECT_TRUE(convolver.describe().starts_with("int16 signal (6, 301) and bfloat16 filter (17) to float32 (6, 317)"));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  const auto unknown = static_cast<ElementFormat>(9);
  EXPECT_TRUE(refuses([&] { output_shape(with_formats(rows(), native, native, unknown)); }, "output's format is 9"));
}

}  // namespace
}  // namespace texfft::test
