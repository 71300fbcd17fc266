#include <algorithm>

#include <texfft/core/limits.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/lut/table.hpp>
#include <texfft/lut/table_reading.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

const std::string kOctant = TEXFFT_SOURCE_DIR "/docs/examples/octant.cuh";
const std::string kSquares = TEXFFT_SOURCE_DIR "/docs/examples/squares.cuh";

/// A source, and how far from the truth one of its twiddles may be: 0 where it refuses the precision.
struct Bound {
  std::string name;
  double single;
  double twice;
  bool exact = true;  ///< a transform then keeps the library's own bound
};

// Each part of an exactly rounded twiddle is within a quarter of eps.
constexpr double kRounded32 = 4.3e-8;
constexpr double kRounded64 = 8e-17;

const std::vector<Bound> kBounds = {
    {"texture1d", kRounded32, kRounded64},
    {"texture1d-strided", kRounded32, kRounded64},
    {"texture2d", kRounded32, kRounded64},
    {"texture2d-pitched", kRounded32, kRounded64},
    {"global", kRounded32, kRounded64},
    {"shared", kRounded32, kRounded64},
    {"constant", kRounded32, kRounded64},
    {kOctant, kRounded32, kRounded64},
    // The chord's sagitta, (pi / intervals)^2 / 8, and a rounding or two.
    {"texture-interpolated", 1.3e-6, 0, false},
    {"texture-interpolated:64", 3.1e-4, 0, false},
    // CUDA documents 1 ulp for sincospif, 2 for sincospi, and 2^-21.19 for each part of __sincosf.
    {"sincospi", 1.3e-7, 4.5e-16, false},
    {"fast-sincos", 6e-7, 0, false},
    {"texture-fp16", 3.46e-4, 0, false},  // 2^-12 in each part
    // Two entries, and up to two roundings in each part of their product.
    {"coarse-fine", 4 * kRounded32, 4 * kRounded64, false},
    // Each of four squarings doubles the error and adds two roundings: 16 + 2 (8 + 4 + 2 + 1) times one.
    {"recurrence", 46 * kRounded32, 46 * kRounded64, false},
};

class Sources : public GpuTest, public testing::WithParamInterface<Bound> {
 protected:
  static void expect_within_bound(Precision precision, double bound) {
    const Bound& source = GetParam();
    const Problem problem = {.shape = {2048}, .batch = 3, .precision = precision};
    if (bound == 0) {
      EXPECT_TRUE(refuses<Unsupported>([&] { Plan(problem, {device(), source.name}); }, "single precision only"));
      return;
    }
    EXPECT_LE(table_reading(detail::find_source(source.name), precision, 11, 0).error, bound);
    // Each of the 11 stages can add a twiddle's error to half of the points.
    const double tolerance = error_bound(problem) + (source.exact ? 0 : bound * 11 / 2);
    for (const Fetch fetch : {Fetch::each, Fetch::per_stage}) {
      expect_matches_reference(problem, {device(), source.name, fetch}, tolerance);
    }
  }
};

TEST_P(Sources, KeepTheirBoundInSingle) { expect_within_bound(Precision::f32, GetParam().single); }

TEST_P(Sources, KeepTheirBoundInDouble) { expect_within_bound(Precision::f64, GetParam().twice); }

TEST_P(Sources, ServeEveryKindOfTransform) {
  const Options options = {device(), GetParam().name};
  const double tolerance = 1e-6 + (GetParam().exact ? 0 : 16 * GetParam().single);
  expect_matches_reference({.shape = {12, 64}, .kind = Kind::real_to_complex}, options, tolerance);
  if (emulated() && GetParam().name != kOctant) return;
  // A table in shared memory takes 8 bytes a point beside the tile's.
  expect_matches_reference({.shape = {detail::limits_of(0).shared_bytes_per_block > 128 << 10 ? 8192 : 2048}}, options,
                           tolerance);
  expect_matches_reference(Convolution{.signal = {3000}, .filter = {40}}, options, tolerance);
}

INSTANTIATE_TEST_SUITE_P(, Sources, testing::ValuesIn(kBounds), [](const auto& source) {
  std::string name = source.param.name == kOctant ? "octant" : source.param.name;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

using Tables = GpuTest;

TEST_F(Tables, OneSmallTableServesEveryLength) {
  for (const char* name : {"texture1d", "texture2d"}) {
    const auto shortest = detail::Table::get(detail::find_source(name), Precision::f64, 1, 0);
    EXPECT_EQ(detail::Table::get(detail::find_source(name), Precision::f64, 30, 0), shortest);
    EXPECT_LE(shortest->bytes(), 2 << 20);
  }
}

TEST_F(Tables, TheLongestTransformsGetExactTwiddles) {
  for (const char* name : {"texture1d", "texture2d"}) {
    EXPECT_LE(table_reading(detail::find_source(name), Precision::f64, 30, 0).error, kRounded64);
  }
}

TEST_F(Tables, CoarseAndFineTablesHaveTheirSize) {
  const auto entries = [](const char* name, int stages) {
    EXPECT_LE(table_reading(detail::find_source(name), Precision::f32, stages, 0).error, 4 * kRounded32) << name;
    return detail::Table::get(detail::find_source(name), Precision::f32, stages, 0)->bytes() / 8;
  };
  EXPECT_EQ(entries("coarse-fine", 20), 512 + 1024);
  EXPECT_EQ(entries("coarse-fine:8", 12), 8 + 256);
  EXPECT_EQ(entries("coarse-fine:8", 2), 8 + 1);
}

TEST_F(Tables, OtherLengthsGetTheirRootsFromEverySourceThatHasThem) {
  // Some rows of these roots straddle the rows of a 2D texture.
  for (const char* name : {"texture2d", "global", "sincospi"}) {
    expect_matches_reference({.shape = {2 * 9000}, .kind = Kind::real_to_complex}, {device(), name});
    if (emulated()) continue;
    for (const Index length : {360, 6000, 44100, 1000000}) {
      for (const Precision precision : {Precision::f32, Precision::f64})
        expect_matches_reference({.shape = {length}, .precision = precision}, {device(), name});
    }
  }
}

TEST_F(Tables, OnlyTheSectorsThatAreReadCount) {
  const auto read = [](const char* name) {
    return table_reading(detail::find_source(name), Precision::f32, 10, 0).bytes;
  };
  EXPECT_EQ(read("texture1d"), 1024 * 8);
  EXPECT_EQ(read("texture2d"), 1024 * 8 + 32);  // the rows of one and two entries have a sector each
  EXPECT_EQ(read("texture-interpolated:64"), 64 * 8 + 32);
  EXPECT_EQ(read("texture-interpolated:65536"), 512 * 32);
  EXPECT_EQ(read("sincospi"), 0);
}

TEST_F(Tables, TheErrorOfARecurrenceIsThatOfItsRuns) {
  const double largest = table_reading(detail::find_source(kSquares), Precision::f32, 11, 0).error;
  EXPECT_GT(largest, 4e-7);  // its `lookup` alone is within 1.3e-7
  EXPECT_LT(largest, 16 * 1.3e-7 + 30 * kRounded32);
}

/// Only `lookup_run` is right, and it carries state from each stage to the next.
constexpr const char* kRunsAlone = R"(
template <class Real>
struct TwiddleSource {
  static constexpr texfft::Storage kStorage = texfft::Storage::none;
  static TEXFFT_DEVICE texfft::Complex<Real> lookup(const auto&, int, int) { return {0, 0}; }
  template <int Stages>
  static TEXFFT_DEVICE void lookup_run(const auto&, int first, int i, texfft::Complex<Real> (&w)[Stages]) {
    Real turns = i < 4096 && i < 1 << first ? Real(-i) / (1 << first) : 1;
    for (int t = 0; t < Stages; ++t, turns /= 2) w[t] = texfft::detail::exp_j_pi(turns);
  }
};
)";

TEST_F(Tables, EveryRunOfStagesAsksForItsTwiddlesAtOnce) {
  const TemporaryFile source("runs.cuh", kRunsAlone);
  // The last pass has more outer indices than a table has columns.
  const TemporaryFile tuning("runs.tuning", "f32 complex rows 17 | 0 | 7 p8 t128; 6 p8 t128; 4 p4 t128");
  const Options options = {
      .device = device(), .twiddles = source.path(), .fetch = Fetch::per_stage, .tuning = tuning.path()};
  const Problem problem = {.shape = {1 << 17}};
  EXPECT_NE(Plan(problem, options).describe().find("[4 p4 t128"), std::string::npos);
  expect_matches_reference(problem, options, 1e-6);
}

TEST(UsersSources, APlanTakesTheTuningEntriesOfItsOwnSource) {
  const TemporaryFile file("two.tuning", "f32 complex rows 9 | 0 | 9 t64\nf32 complex rows 9 @global | 0 | 9 t32");
  const auto threads = [&](const char* twiddles) {
    const Options options = {.twiddles = twiddles, .tuning = file.path()};
    return detail::target_for(Precision::f32, options, h100()).tuned({"complex rows 9"}, 512).at(0).at(0).threads;
  };
  EXPECT_EQ(threads("global"), 32);
  EXPECT_EQ(threads("texture1d"), 64);
}

TEST_F(Tables, ARecurrenceStartsAfreshAtEachAxisOfATile) {
  expect_matches_reference(Convolution{.signal = {70, 90}, .filter = {7, 6}}, {device(), "recurrence"}, 4e-6);
}

TEST_F(Tables, ASourceThatCannotServeSaysWhy) {
  const auto plan = [](Index length, const char* name) {
    return [=] { Plan({.shape = {length}, .batch = 512}, {device(), name}); };
  };
  EXPECT_TRUE(refuses<Unsupported>(plan(16384, "constant"), "constant memory holds 65536"));
  EXPECT_TRUE(refuses<Unsupported>(plan(1 << 20, "shared"), "shared memory holds"));
  EXPECT_TRUE(refuses<Unsupported>(plan(16384, "shared"), "shared memory"));
  EXPECT_TRUE(refuses(plan(8, "texture3d"), "unknown twiddle source 'texture3d': choose one of texture1d, "));
  EXPECT_TRUE(refuses(plan(8, "texture-interpolated:1000"), "a power of two from 4 to 65536"));
  EXPECT_TRUE(refuses(plan(8, "coarse-fine:0"), "a power of two from 2 to 65536"));
  EXPECT_TRUE(refuses(plan(8, "recurrence:4"), "unknown twiddle source"));
  EXPECT_TRUE(refuses(plan(8, "missing.cuh"), "missing.cuh: No such file"));
}

TEST_F(Tables, AConvolutionKeepsToTilesThatItsSourceServes) {
  const Convolution convolution = {.signal = {1000000}, .filter = {257}, .precision = Precision::f64};
  for (const char* name : {"constant", "shared"}) {
    const Convolver convolver = make_convolver(convolution, Values(257), {device(), name});
    const bool cramped = name == std::string("shared") && detail::limits_of(0).shared_bytes_per_block < 192 << 10;
    EXPECT_NE(convolver.describe().find(cramped ? "twiddles: shared" : "segments of 2048 samples"), std::string::npos)
        << convolver;
  }
}

TEST(UsersSources, ACompileErrorShowsTheirFileAndLine) {
  // The name would end a string literal and start a line of code, were it not kept as text.
  const TemporaryFile file("my \"table\"\n#error.cuh", "\xEF\xBB\xBF// mine\r\n\r\nint broken = undeclared;\r\n");
  const detail::KernelSource kernel = detail::find_source(file.path()).added_to({.instantiation = "none"});
  EXPECT_TRUE(refuses<CompileError>([&] { compile(kernel, 90); }, emulated() ? "#error.cuh:3:" : "#error.cuh(3)"));
}

}  // namespace
}  // namespace texfft::test
