#include <texfft/perf/suites/plans.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::perf {
namespace {

std::vector<RecordedPlan> plans_in(const std::string& text) {
  return read_plans(test::TemporaryFile("plans", text).path());
}

std::string listed(const std::string& op, const std::string& shape, const std::string& rest) {
  return R"({"op": ")" + op + R"(", "precision": "f32", "batch": 2, "shape": )" + shape + ", " + rest + "}";
}

TEST(RecordedPlans, SavingsAreWeightedByCalls) {
  const auto plans = plans_in("[" + listed("c2c", "[64]", R"("placement": "in-place", "calls": 10)") + "," +
                              listed("r2c", "[4, 6]", R"("placement": "in-place", "calls": 2)") + "," +
                              listed("c2r", "[8]", R"("placement": "out-of-place", "calls": 5)") + "]");
  ASSERT_EQ(plans.size(), 3);
  EXPECT_EQ(plans[0].subject, (Case{Op::c2c, Precision::f32, {64}, 2, Placement::in_place}));
  EXPECT_EQ(plans[1].subject, (Case{Op::r2c, Precision::f32, {4, 6}, 2, Placement::in_place}));
  EXPECT_TRUE(plans[0].dense() && !plans[1].dense() && !plans[2].overlapping);

  const auto row = [](int group, const char* contender, double ms, Status status = Status::ok) {
    return Row{.group = group, .label = {contender}, .status = status, .timing = {.samples = {ms}}};
  };
  std::vector rows = {row(0, "texfft", 1), row(0, "cufft", 3), row(1, "texfft", 10),
                      row(1, "cufft", 5),  row(2, "cufft", 1), row(2, "texfft", 0, Status::wrong)};
  const std::string text = savings_table(plans, rows);
  for (const char* words : {"would save 10.000 ms of its 40.000 ms in cuFFT (25%)", "leaves out 1 of 3"}) {
    EXPECT_NE(text.find(words), std::string::npos) << text;
  }
  rows[0].timing.samples = {4};
  EXPECT_NE(savings_table(plans, rows).find("would lose 20.000 ms"), std::string::npos);
}

TEST(RecordedPlans, FramesThatOverlapAreTimedAsDense) {
  const auto plans = plans_in("[" + listed("c2c", "[8]", R"("placement": "out-of-place", "calls": 1,
      "input": {"embed": [8], "stride": 1, "distance": 2}, "output": {"embed": [8], "stride": 1, "distance": 8})") +
                              "]");
  const std::vector<Row> rows = {{.label = {"texfft"}, .timing = {.samples = {1}}},
                                 {.label = {"cufft"}, .timing = {.samples = {1}}}};
  EXPECT_NE(savings_table(plans, rows).find("timed as dense"), std::string::npos);
}

TEST(RecordedPlans, HalfPrecisionKeepsItsFormat) {
  const auto with = [](const std::string& format) {
    return plans_in("[" + listed("r2c", "[8]", R"("placement": "in-place", "calls": 1, "format": )" + format) + "]");
  };
  EXPECT_EQ(with(R"("f16")")[0].request.types.input, CUDA_R_16F);
  EXPECT_EQ(with(R"("bf16")")[0].request.types.output, CUDA_C_16BF);
  EXPECT_TRUE(test::refuses([&] { with(R"("i8")"); }, R"(the format "i8")"));
}

TEST(RecordedPlans, AFaultIsNamed) {
  const auto refused = [](const std::string& text, const char* words) {
    return test::refuses([&] { plans_in(text); }, words);
  };
  const std::string rest = R"("placement": "in-place", "calls": 1)";
  EXPECT_TRUE(refused("[\n]\n", "did not reach the stand-in"));
  EXPECT_TRUE(refused("[{", "is not a file of 'texfft run --record'"));
  EXPECT_TRUE(refused(R"({"rows": []})", "no list"));
  EXPECT_TRUE(refused("[" + listed("dct", "[8]", rest) + "]", "'dct'"));
  EXPECT_TRUE(refused("[" + listed("c2c", "[-8]", rest) + "]", "-8 is not a count"));
  EXPECT_TRUE(refused("[" + listed("c2c", "[4294967296, 4294967296]", rest) + "]", "over 2^52"));
  const auto laid_out = [&](const std::string& layout) {
    return "[" + listed("c2c", "[8]", rest + R"(, "input": )" + layout + R"(, "output": )" + layout) + "]";
  };
  EXPECT_TRUE(refused(laid_out(R"({"embed": [1e308], "stride": 1, "distance": 8})"), "1e+308 is not an integer"));
  EXPECT_TRUE(refused(laid_out(R"({"embed": [8], "stride": 1, "distance": 8.5})"), "8.5 is not an integer"));
}

}  // namespace
}  // namespace texfft::perf
