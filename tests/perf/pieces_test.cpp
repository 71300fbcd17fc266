#include <algorithm>
#include <map>

#include <texfft/core/factors.hpp>
#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/harness/run_info.hpp>
#include <texfft/perf/record/record.hpp>
#include <texfft/perf/record/statistics.hpp>
#include <texfft/perf/record/table.hpp>
#include <texfft/perf/suites/suites.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::perf {
namespace {

using test::refuses;

TEST(Sizes, ExpandAndRefuse) {
  EXPECT_EQ(parse_shapes("2^0..2^2 1000 3x2^4"), (std::vector<Shape>{{1}, {2}, {4}, {1000}, {3, 16}}));
  for (const char* bad :
       {"0", "-4", "2^", "2^41", "4x", "x4", "1e3", "2^5..2^3", "2^30x2^30", "99999999999999999999"}) {
    EXPECT_TRUE(refuses([&] { parse_shapes(bad); }, bad));
  }
}

TEST(Statistics, QuartilesAreNumPys) {
  const Quartiles times = quartiles({8, 1, 4, 2});
  EXPECT_EQ(times.lower, 1.75);
  EXPECT_EQ(times.median, 3);
  EXPECT_EQ(times.upper, 5);
}

TEST(Statistics, NoiseHidesADifference) {
  EXPECT_TRUE(differ({1, 1, 1}, {1.05, 1.05, 1.05}, 0.02));
  EXPECT_FALSE(differ({1, 1, 1}, {1.01, 1.01, 1.01}, 0.02));
  EXPECT_FALSE(differ({0.95, 1, 1.05}, {1.05, 1.05, 1.05}, 0.02));
}

TEST(Noise, IsUniformSeededAndExactInItsPrecision) {
  const Noise noise = input_noise({});
  constexpr Index kCount = 100000;
  double sum = 0;
  double squares = 0;
  for (Index i = 0; i < kCount; ++i) {
    ASSERT_TRUE(noise(i) >= -0.5 && noise(i) < 0.5);
    ASSERT_EQ(noise(i), static_cast<float>(noise(i)));
    sum += noise(i);
    squares += noise(i) * noise(i);
  }
  EXPECT_NEAR(sum / kCount, 0, 0.003);
  EXPECT_NEAR(squares / kCount, 1.0 / 12, 0.001);
  EXPECT_NE(noise(0), input_noise({.seed = 2})(0));
}

TEST(Noise, GivesAnInverseRealTransformRealEndBins) {
  const Noise noise = input_noise({.op = Op::c2r, .shape = {4}});
  for (Index i = 0; i < 12; ++i) EXPECT_EQ(noise(i) == 0, i % 6 == 1 || i % 6 == 5) << i;
}

TEST(Suites, StreamAGibibyteAndRunLatencyAlone) {
  for (const Suite suite : {Suite::fft, Suite::lut}) {
    for (const Case& subject : cases_of(suite, {})) {
      if (subject.regime == Regime::latency) {
        EXPECT_EQ(subject.batch, 1);
      } else {
        const std::size_t bytes = input_of(subject).bytes();
        EXPECT_EQ(subject.batch, (1U << 30) / (bytes / subject.batch)) << describe(subject);
      }
    }
  }
}

TEST(Suites, BatchesHoldEveryLengthThatFits) {
  std::vector<std::string> names;
  for (const Case& subject : cases_of(Suite::batches, {.quick = true})) names.push_back(describe(subject));
  EXPECT_EQ(names,
            (std::vector<std::string>{"c2c f32 2^10 x64", "c2c f32 2^16", "c2c f32 2^10 x1024", "c2c f32 2^16 x16"}));
  for (const Case& subject : cases_of(Suite::batches, {})) EXPECT_LE(input_of(subject).bytes(), 1U << 28);
}

TEST(Suites, FlagsPickAmongTheCasesOrCombineWithSizes) {
  const auto doubles = cases_of(Suite::fft, {.precisions = {Precision::f64}});
  EXPECT_EQ(doubles.size(), 21U);
  EXPECT_EQ(describe(doubles.front()), "c2c f64 2^4 x4194304");
  const auto combined = cases_of(Suite::shapes, {.sizes = {{6, 10}}, .ops = {Op::r2c, Op::c2r}, .batch = 3});
  ASSERT_EQ(combined.size(), 2U);
  EXPECT_EQ(describe(combined[1]), "c2r f32 6x10 x3");
}

TEST(Suites, TheStudyHasEverySourceAControlAndItsPeers) {
  const auto contests = contests_of(Suite::lut, {.sizes = {{256}}, .regimes = {Regime::streaming}}, Device::gpu(0));
  std::map<std::string, int> counts;
  for (const Entry& entry : contests.at(0).entries) ++counts[entry.label.contender + entry.label.variant];
  EXPECT_EQ(counts["texfft"], 26);
  EXPECT_EQ(counts["texfftcontrol"], 1);
  EXPECT_EQ(counts["cufft"], 1);
}

TEST(Suites, EveryRungOfTheLadderHasEverySource) {
  const auto contests = contests_of(Suite::ladder, {.twiddles = {"global", "sincospi"}}, Device::gpu(0));
  std::map<std::string, std::string> sources;
  for (const Entry& entry : contests.at(0).entries) sources[entry.label.contender] += entry.label.twiddles;
  for (const char* rung : {"textbook", "shared-memory", "texfft"}) EXPECT_EQ(sources[rung], "globalsincospi") << rung;
  EXPECT_TRUE(sources.contains("cufft"));
}

TEST(Suites, RandomCasesKeepToTheStatedDistribution) {
  const auto cases = cases_of(Suite::random, {.seed = 5});
  ASSERT_EQ(cases.size(), 200U);
  std::map<std::tuple<Op, Precision, std::size_t>, int> kinds;
  for (const Case& subject : cases) {
    ++kinds[{subject.op, subject.precision, subject.shape.size()}];
    for (const Index extent : subject.shape) EXPECT_TRUE(extent >= 8 && detail::is_smooth(extent, 13)) << extent;
    EXPECT_LE(product(subject.shape), 1 << 24);
    EXPECT_LE(std::min(input_of(subject).bytes(), output_of(subject).bytes()), 1U << 30);
    EXPECT_EQ(subject.regime == Regime::latency, subject.batch == 1);
  }
  EXPECT_EQ(kinds.size(), 18U);
}

TEST(Suites, AnyDrawsLargePrimesAndSlowAxes) {
  const auto cases = cases_of(Suite::any, {.seed = 5});
  ASSERT_EQ(cases.size(), 60U);
  const auto rough = [](const Case& subject) { return !detail::is_smooth(product(subject.shape), 31); };
  EXPECT_GT(std::ranges::count_if(cases, rough), 30);
  EXPECT_NEAR(std::ranges::count_if(cases, &Case::interleaved), 15, 9);
  EXPECT_TRUE(is_whole(Suite::any, {.seed = 7, .vkfft = "a.so"}));
}

TEST(Suites, RefuseALibraryThatIsNotPyvkffts) {
  for (const char* path : {"./missing.so", "libm.so.6"}) {
    EXPECT_TRUE(refuses([&] { contests_of(Suite::primes, {.vkfft = path}, Device::gpu(0)); }, path));
  }
}

TEST(Suites, ASeedAlwaysGivesTheSameRandomCases) {
  EXPECT_EQ(describe(cases_of(Suite::random, {.seed = 5}).back()), "c2c f64 42x15 x13");
  EXPECT_NE(cases_of(Suite::random, {.seed = 6}).back().shape, cases_of(Suite::random, {.seed = 5}).back().shape);
}

TEST(Suites, OnlyRandomIsWholeWithAnySeed) {
  EXPECT_TRUE(is_whole(Suite::random, {.seed = 7}));
  EXPECT_FALSE(is_whole(Suite::random, {.seed = 7, .quick = true}));
  EXPECT_TRUE(is_whole(Suite::smooth, {}));
  EXPECT_FALSE(is_whole(Suite::smooth, {.seed = 7}));
}

TEST(Suites, SmoothAndRandomLeaveTheCpuOutBesideAGpu) {
  for (const Suite suite : {Suite::smooth, Suite::random}) {
    const auto contests = contests_of(suite, {.quick = true}, Device::gpu(0));
    std::vector<std::string> names;
    for (const Entry& entry : contests.at(0).entries) names.push_back(entry.label.contender);
    EXPECT_EQ(names, (std::vector<std::string>{"texfft", "cufft", "copy", "copy"}));
  }
}

TEST(Tables, SummariseTheRatiosAndCountWhatHasNone) {
  std::vector<Row> rows;
  for (const double ms : {0.25, 2.0, 1.0, 0.0}) {
    Row row{.group = static_cast<int>(rows.size()), .subject = {.shape = {static_cast<Index>(100 + 4 * ms)}}};
    row.label = {"cufft"};
    row.timing.samples = {1};
    rows.push_back(row);
    row.label = {"texfft"};
    row.timing.samples = {ms};
    if (ms == 0) row.status = Status::failed;
    rows.push_back(row);
  }
  const std::string text = ratio_summary(rows);
  for (const char* part :
       {"3 of 4 cases", "mean is 1.26x", "2 of them (66.7%)", "0.50x  0.60x  0.75x   1.00x", "speed-up\nc2c f32 108"}) {
    EXPECT_NE(text.find(part), std::string::npos) << part << text;
  }
}

TEST(Tables, HoldEachCaseAgainstItsBetterRival) {
  const auto row = [](int group, const char* contender, double ms, Status status = Status::ok) {
    return Row{group, {.shape = {37 + group}}, {contender}, status, "", {.samples = {ms}}};
  };
  const std::string text =
      ratio_summary({row(0, "texfft", 1), row(0, "cufft", 4), row(0, "vkfft", 2), row(0, "vkfft", 0.5),
                     row(1, "texfft", 1), row(1, "cufft", 1), row(1, "vkfft", 0.1, Status::wrong)});
  for (const char* part : {"2.00x cuFFT's", "1 of 2 cases that have both times, the geometric mean is 0.50x VkFFT's",
                           "0.71x the better rival's", "1 of them (50.0%)", "speed-up\nc2c f32 37   vkfft"}) {
    EXPECT_NE(text.find(part), std::string::npos) << part << text;
  }
}

TEST(Records, NameNoFolder) {
  Record record{"lut",
                describe_run(Device::cpu(), {"/opt/me/texfft", "--twiddles=/opt/me/a.cuh,me/b.cuh", "-o", "me/c"}, 1)};
  record.lists["rows"].push_back(
      row_json({.label = {"texfft", "", "/opt/me/a.cuh"}, .status = Status::failed, .reason = "/opt/me/a.cuh(3)"}));
  EXPECT_EQ(record.run["command"], "texfft --twiddles=a.cuh,b.cuh -o c");
  EXPECT_EQ(to_json(record).find("me/"), std::string::npos);
  EXPECT_NE(to_json(record).find(R"x("reason":"a.cuh(3)")x"), std::string::npos);
}

TEST(Records, KeepFiveDigitsAndLeaveOutOnlyWhatIsAbsent) {
  const Json json = {{"a", std::optional<int>()}, {"b", {1.0 / 3, 1234567, NAN}}, {"c", {{"d", nullptr}, {"e", ""}}}};
  EXPECT_EQ(dump(tidied(json)), R"({"b":[0.33333,1234567,null],"c":{"e":""}})");
}

TEST(Records, AreRefusedForABadRowOfAnyList) {
  Record record;
  record.lists["rows"].push_back(row_json({.status = Status::unsupported}));
  refuse_bad(record);
  record.lists["workloads"].push_back({{"status", "wrong"}});
  EXPECT_THROW(refuse_bad(record), Error);
}

TEST(Records, LieInAFolderNamedForTheGpu) {
  EXPECT_EQ(gpu_slug("NVIDIA H100 80GB HBM3"), "h100");
  EXPECT_EQ(gpu_slug("NVIDIA A100-SXM4-40GB"), "a100");
  EXPECT_EQ(gpu_slug("NVIDIA H100 80GB HBM3 under the limits of the RTX 4090"),
            "h100-under-the-limits-of-the-rtx-4090");
  EXPECT_EQ(gpu_slug("Tesla T4"), "t4");
  EXPECT_EQ(gpu_slug("NVIDIA GeForce RTX 4070 Ti"), "rtx-4070-ti");
}

}  // namespace
}  // namespace texfft::perf
