#include <array>

#include <texfft/core/factors.hpp>
#include <texfft/tests/fft/methods.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/random_problem.hpp>

// Lengths with a large prime factor: by one butterfly, by Rader's algorithm and by Bluestein's.

namespace texfft::test {
namespace {

Problem reals(Index length, Index batch, Precision precision = Precision::f32) {
  return {.shape = {length}, .batch = batch, .precision = precision, .kind = Kind::real_to_complex};
}

Problem half_spectra(Index length, Index batch) {
  return {.shape = {length / 2 + 1}, .batch = batch, .kind = Kind::complex_to_real, .lengths = {length}};
}

Problem columns(Problem problem, Index count) {
  problem.shape.push_back(count);
  problem.axes = {0};
  return problem;
}

std::vector<ForcedMethod> rader_methods() {
  constexpr auto kF64 = Precision::f64;
  constexpr auto kInPlace = Placement::in_place;
  return {
      {"Direct", {.shape = {94}, .batch = 40}, "f32 complex rows n94", "47.2/16 t64 r1", "47.2"},
      {"InOneThread",
       {.shape = {37}, .batch = 45},
       "f32 complex rows n37",
       "37(36)/32 t32 r1 coalesce-load coalesce-store",
       "37(36)"},
      {"Alone",
       {.shape = {127}, .batch = 11, .precision = kF64},
       "f64 complex rows n127",
       "127(9x14)/4 t64 r1 each",
       "127(9x14)"},
      {"Uniform", {.shape = {257}, .batch = 3}, "f32 complex rows n257", "257(16x16)/2 t32 r1 ahead8", "257(16x16)"},
      {"OneLine", {.shape = {541}, .batch = 2}, "f32 complex rows n541", "541(9x10x6)/1 t64 r1", "541(9x10x6)"},
      {"Padded", {.shape = {83}, .batch = 7}, "f32 complex rows n83", "83(12x14)/3 t64 r1", "83(12x14)"},
      {"Between", {.shape = {732}, .batch = 3}, "f32 complex rows n732", "4.61(6x10).3/2 t160 r1", "4.61(6x10).3"},
      {"Last", {.shape = {318}, .batch = 3}, "f32 complex rows n318", "6.53(13x4)/2 t64 r1", "6.53(13x4)"},
      {"Columns", columns({.shape = {142}}, 21), "f32 complex columns n142", "71(10x7).2/8 t160 r1", "71(10x7).2"},
      {"TwoInABlock",
       {.shape = {37 * 41}, .batch = 2},
       "f32 complex rows n1517",
       "37(6x6)/41*41(5x8)/37 t256 r1",
       "one block"},
      {"Cluster",
       {.shape = {61 * 16}, .batch = 2},
       "f32 complex rows n976",
       "4.4/16*61(6x10)/4 t64 r1",
       "cluster of 4"},
      {"Ring",
       {.shape = {53 * 12}, .batch = 30, .placement = kInPlace},
       "f32 in-place rows n636",
       "12/32>53(13x4)/4 t64 r1 lag16",
       "ring"},
      {"EvenReals", reals(146, 9), "f32 r2c rows n73", "73(8x9)/4 t64 r1", "73(8x9)"},
      {"EvenHalfSpectra", half_spectra(438, 5), "f32 c2r rows n219", "73(8x9).3/2 t64 r1", "73(8x9).3"},
      {"RealsInOneThread", reals(61, 40), "f32 odd-r2c rows n61", "61(30)/32 t32 r1 coalesce-load coalesce-store",
       "61(30)"},
      {"Reals", reals(241, 5, kF64), "f64 odd-r2c rows n241", "241(12x10)/3 t64 r1", "241(12x10)"},
      {"PaddedReals", reals(3 * 83, 5), "f32 odd-r2c rows n249", "83(12x7).3/2 t96 r1", "83(12x7).3"},
      {"RealColumns", columns(reals(73, 1), 19), "f32 odd-r2c columns n73", "73(6x6)/16 t96 r1", "73(6x6)"},
      {"RealsThenThePrime", reals(5 * 53, 3), "f32 odd-r2c rows n265", "5.53(13x4)/2 t64 r1", "5.53(13x4)"},
      {"RealsInTwoLaunches", reals(53 * 61, 2), "f32 odd-r2c rows n3233", "61(5x6)/8 t64 r1; 53(13x4)/8 t64 r1",
       "launch 2"},
      {"HalfSpectra", half_spectra(127, 9), "f32 odd-c2r rows n127", "127(9x7)/4 t64 r1", "127(9x7)"},
      {"SmoothChirp", {.shape = {83}, .batch = 7}, "f32 complex rows n83", "12.14/3 t64 r1", "Bluestein"},
      {"ChirpThatTurnsUniform", {.shape = {59}, .batch = 7}, "f32 complex rows n59", "8.16/4 t32 r1", "Bluestein"},
      {"SmoothChirpRing",
       {.shape = {167}, .batch = 40},
       "f32 complex rows n167",
       "6/32>8.7/4>6/32 t32 r1 lag16",
       "ring"},
      {"SmoothChirpCluster",
       {.shape = {167}, .batch = 2},
       "f32 complex rows n167",
       "4.3/15*6.5/6*3.4/15 t64 r1",
       "cluster of 2"},
      {"SmoothChirpOfPairs", reals(334, 3), "f32 r2c rows n167", "4.3/15*6.5/6*3.4/16 t64 r1", "cluster of 2"},
      {"ShortChirpOfReals", reals(107, 5), "f32 odd-r2c rows n107", "16.10/3 t64 r1", "Bluestein"},
      {"ShortChirpOfHalfSpectra", half_spectra(107, 5), "f32 odd-c2r rows n107",
       "8/32 t32 r1; 5.4/4 t32 r1; 8/32 t32 r1", "Bluestein"},
  };
}

class PrimeMethods : public GpuTest, public testing::WithParamInterface<ForcedMethod> {};

TEST_P(PrimeMethods, MatchTheReference) { GetParam().check(options()); }

INSTANTIATE_TEST_SUITE_P(, PrimeMethods, testing::ValuesIn(rader_methods()),
                         [](const auto& one) { return one.param.name; });

using Primes = GpuTest;

TEST_F(Primes, InnerRadicesThatDoNotSuitArePassedOver) {
  for (const char* method : {"127(9x15)/4 t64 r1", "121(12x10)/4 t64 r1"}) {
    const Index length = std::stoi(method);
    const TemporaryFile file("tuning", detail::concat("f32 complex rows n", length, " | 0 | ", method));
    const Plan plan({.shape = {length}}, {.device = device(), .tuning = file.path()});
    EXPECT_NE(plan.describe().find("the inner radices do not suit"), std::string::npos) << plan;
  }
}

TEST_F(Primes, ANanInAnOddRealLineLeavesTheOthersAlone) {
  constexpr Index kLines = 5;
  const ForcedMethod forced = {"Nan", reals(241, kLines, Precision::f64), "f64 odd-r2c rows n241",
                               "241(12x10)/3 t64 r1"};
  const Plan plan = forced.plan(options());
  Values input = random_input(plan.problem());
  const Values clean = transformed(plan, Direction::forward, input);
  input[1] = NAN;
  const Array from = input_array(plan.problem(), device());
  const Array to = output_array(plan.problem(), device());
  from.write(input);
  plan.forward(from.data(), to.data());
  const Values spoiled = to.read();
  const Index first_line = std::ssize(clean) / kLines;
  EXPECT_TRUE(std::isnan(spoiled[0].real()));
  EXPECT_TRUE(std::equal(clean.begin() + first_line, clean.end(), spoiled.begin() + first_line));
}

}  // namespace
}  // namespace texfft::test
