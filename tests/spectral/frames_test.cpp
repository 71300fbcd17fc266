#include <texfft/tests/support/frames.hpp>

namespace texfft::test {
namespace {

constexpr ElementType kFloat = {Precision::f32, Domain::real};
constexpr ElementType kDouble = {Precision::f64, Domain::real};
constexpr ElementType kComplex = {Precision::f32, Domain::complex};
constexpr ElementType kRadio = {Precision::f32, Domain::complex, ElementFormat::i16};

TEXFFT_DEVICE_SUITE(Framed);

TEST_P(Framed, StftMatchesItsDefinition) {
  std::vector<StftProblem> problems = {
      {{200, 2, 64, 16}},
      {.frames = {91, 2, 30, 7, kDouble, {1, 2}}, .centring = Centring::circular, .scale = 0.5, .power = 1},
      {.frames = {100, 1, 37, 40, kRadio}, .centring = Centring::constant, .power = 1.5},
  };
  if (!emulated()) {
    problems.insert(problems.end(), {{.frames = {48000, 3, 400, 160}, .power = 2},
                                     {.frames = {5, 1, 9, 1}, .centring = Centring::replicate, .one_sided = false},
                                     {.frames = {1000, 2, 225, 100}, .centring = Centring::none},
                                     {.frames = {3000, 2, 74, 10}, .output_format = ElementFormat::f16},
                                     {{300000, 1, 65536, 30001}}});
  }
  for (const StftProblem& problem : problems) expect_stft(problem, options());
}

TEST_P(Framed, IstftMatchesItsDefinition) {
  // One line to a block, and one block to a multiprocessor, make runs of several frames.
  const auto in_runs = [](const std::string& signature, const std::string& method) {
    return Road{"f32 summed " + signature + " | 0 | " + method, "on chip"};
  };
  expect_istft({{2001, 2, 32, 8}, 249}, options(), in_runs("c2r rows 4", "4.4/1 t32 r1 ahead8"));
  expect_istft({{1500, 1, 15, 4}, 380, false}, options(), in_runs("odd-c2r rows n15", "3.5/1 t32 r1 coalesce-store"));
  expect_istft({.frames = {90, 2, 16, 3, kComplex, {1, 2}}, .count = 30, .spectrum_strides = {480, 1, 30}}, options(),
               {"", "from the workspace"});
  if (emulated()) return;
  expect_istft({{by_device(20000, 0, 1000000), 3, 1024, 256}, by_device(79, 0, 3907)}, options(), {"", "on chip"});
  expect_istft({{48000, 9, 400, 160, {Precision::f32, Domain::real, ElementFormat::f16}}, 301}, options(),
               {"", "on chip"});
  expect_istft({{9000, 2, 74, 37, kDouble}, 240}, options(), {"", "on chip"});
  expect_istft({{9000, 2, 37, 37, kComplex}, 240}, options(), {"", "on chip"});
  expect_istft({{70000, 1, 65536, 32768}, 3}, options(), {"", "from the workspace"});
}

TEST_P(Framed, WelchMatchesItsDefinitionWithTheSameBitsAgain) {
  expect_welch({.frames = {3000, 1, 16, 7, kRadio}, .detrend = Detrend::none, .sample_rate = 48}, options(),
               {"f32 summed complex rows 4 | 0 | 4.4/1 t32 r1 ahead8", "4.4/1"});
  expect_welch({.frames = {2000, 3, 50, 25, kFloat, {1, 3}}, .transform_length = 60, .detrend = Detrend::linear},
               options(), {"f32 summed r2c columns n30 | 0 | 5.6/1 t32 r1", "5.6/1"});
  expect_welch({.frames = {1500, 2, 32, 15}}, options(), {"f32 summed r2c rows 4 | 0 | 4.4/3 t32 r1", "4.4/3"});
  if (emulated()) return;
  expect_welch({.frames = {300, 2, 33, 11, kDouble}, .scaling = Scaling::spectrum, .averaged = false}, options());
  expect_welch({.frames = {1 << 20, 1, 256, 128}}, options());
  expect_welch({.frames = {by_device(1 << 15, 0, 1 << 21), 2, 4096, 2048, kComplex}}, options());
  expect_welch({.frames = {50000, 2, 37, 20}, .one_sided = false}, options());
  expect_welch({.frames = {50000, 2, 225, 100}}, options());
  expect_welch({.frames = {400000, 1, 65536, 32768}}, options());
}

TEST(CpuFramed, ALongWindowsNormCostsWelchNoAccuracy) {
  for (const Scaling scaling : {Scaling::density, Scaling::spectrum}) {
    for (const Index length : {4096, 65536}) {
      expect_welch({.frames = {length, 1, length, length, kDouble}, .scaling = scaling}, {.device = Device::cpu()});
    }
  }
}

TEST(CpuFramed, BadProblemsAreRefused) {
  const Options cpu = {.device = Device::cpu()};
  EXPECT_TRUE(refuses([&] { Stft({{100, 1, 16, 0}}, cpu); }, "its hop 0"));
  EXPECT_TRUE(refuses([&] { Stft({{8, 1, 16, 4}}, cpu); }, "too short to reflect 8"));
  EXPECT_TRUE(refuses([&] { Welch({{8, 1, 16, 4}}, cpu); }, "shorter than a frame of 16"));
  EXPECT_TRUE(refuses([&] { Welch({{80, 1, 16, 4}, {1, 2}}, cpu); }, "the window has 2 values"));
  EXPECT_TRUE(refuses([&] { Istft({{80, 1, 16, 17}, 3}, cpu); }, "leaves gaps"));
}

}  // namespace
}  // namespace texfft::test
