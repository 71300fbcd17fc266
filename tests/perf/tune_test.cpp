#include <algorithm>

#include <texfft/fft/planner/planner.hpp>
#include <texfft/perf/tune/findings.hpp>
#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::perf {
namespace {

using detail::Method;
using detail::to_text;
using test::refuses;

std::string schedule_of(const Case& subject, const detail::Limits& limits, const std::string& tuning = "") {
  const detail::Target target{.limits = limits, .precision = subject.precision, .tuning = detail::parse_tuning(tuning)};
  return detail::plan_transform(detail::decompose(problem_of(subject)), target).describe();
}

bool runs(const std::string& schedule, const Method& method) {
  return std::ranges::all_of(method, [&](const detail::LaunchMethod& launch) {
    return schedule.find("[" + to_text({launch}) + "]") != std::string::npos;
  });
}

/// Every sample of an entry takes `ms(method, round)`, and an entry that takes no time is wrong.
std::vector<Finding> search_with_times(const std::vector<Case>& cases,
                                       const std::function<double(const std::string&, int)>& ms) {
  int round = 0;
  return search(cases, test::h100(), [&](const std::vector<Contest>& contests) {
    std::vector<Row> rows;
    for (int group = 0; group < std::ssize(contests); ++group) {
      for (const Entry& entry : contests[group].entries) {
        const double time = ms(entry.label.variant, round);
        rows.push_back(
            {group, entry.subject, entry.label, time > 0 ? Status::ok : Status::wrong, "", {.samples = {time}}});
      }
    }
    ++round;
    return rows;
  });
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

const Case kOne{.shape = {1 << 10}, .regime = Regime::latency};
const Case kMany{.shape = {1 << 10}, .batch = 1 << 17};

/// Whether `method` fetches its twiddles the other way than the planner would for `subject`.
bool fetches_otherwise(const std::string& method, const Case& subject = kMany) {
  return has(method, "each") != Candidates(subject, test::h100()).usual().front().fetch_each;
}

TEST(TuningCases, AreOneTransformAndAGibibyteUnlessABatchIsGiven) {
  const auto cases = tuning_cases({.sizes = {{1024}}, .ops = {Op::c2c}});
  EXPECT_EQ(cases, (std::vector{kOne, kMany}));
  for (const Case& subject : tuning_cases({.placements = {Placement::in_place}, .batch = 7})) {
    EXPECT_TRUE(subject.op == Op::c2c && subject.batch == 7) << describe(subject);
  }
  for (const char* bad : {"2", "8x8"}) {
    EXPECT_TRUE(refuses([&] { tuning_cases({.sizes = parse_shapes(bad)}); }, "one axis of at least 4 points"));
  }
}

TEST(Candidates, StartFromThePlannersChoiceAndAreWhatAFileWouldRun) {
  const Selection selection{.sizes = parse_shapes("4 2^7 2^13 2^16 2^19 2^22 2^27 75 1009 44100"),
                            .precisions = {Precision::f32, Precision::f64}};
  for (const detail::Limits& limits : test::every_gpu()) {
    for (const Case& subject : tuning_cases(selection)) {
      SCOPED_TRACE(limits.name + ", " + describe(subject));
      const Candidates candidates(subject, limits);
      ASSERT_TRUE(runs(schedule_of(subject, limits), candidates.usual()));
      for (const Knob knob : kKnobs) {
        const std::vector<Method> methods = candidates.around(candidates.usual(), knob);
        ASSERT_EQ(to_text(methods.at(0)), to_text(candidates.usual()));
        for (const Method& method : methods) {
          const std::string entry = candidates.signature() + " | 0 | " + to_text(method);
          ASSERT_TRUE(runs(schedule_of(subject, limits, entry), method)) << entry;
        }
      }
    }
  }
}

TEST(Candidates, CoverClustersTrailingPassesAndSeparateLaunches) {
  const auto layouts = [](const Case& subject) {
    const Candidates candidates(subject, test::h100());
    std::string all;
    for (const Method& method : candidates.around(candidates.usual(), Knob::layout)) all += to_text(method) + "\n";
    return all;
  };
  const std::string batched = layouts({.shape = {1 << 15}, .batch = 4096});
  for (const char* layout : {"7*8", "8*7", "7>8", "8>7"}) EXPECT_TRUE(has(batched, layout)) << batched;
  EXPECT_TRUE(has(layouts({.shape = {1 << 15}}), "; 7 "));
}

TEST(Search, CombinesWhatHelps) {
  const int threads = Candidates(kMany, test::h100()).usual().front().threads;
  const auto findings = search_with_times({kMany}, [&](const std::string& method, int) {
    return (fetches_otherwise(method) ? 0.9 : 1) * (detail::parse_method(method)[0].threads != threads ? 0.5 : 1);
  });
  EXPECT_EQ(findings.at(0).usual_ms, 1);
  EXPECT_EQ(findings.at(0).best_ms, 0.45);
}

TEST(Search, KeepsTheDefaultAgainstNoiseLuckAndWrongResults) {
  const auto with_other_fetch_at = [](double ms, double ms_at_last) {
    return search_with_times({kMany},
                             [=](const std::string& method, int round) {
                               return !fetches_otherwise(method) ? 1 : round < std::ssize(kKnobs) ? ms : ms_at_last;
                             })
        .at(0);
  };
  EXPECT_TRUE(with_other_fetch_at(0.9, 0.9).improved());
  EXPECT_FALSE(with_other_fetch_at(0.995, 0.995).improved());
  EXPECT_FALSE(with_other_fetch_at(0.9, 1).improved());
  EXPECT_FALSE(with_other_fetch_at(0, 0).improved());
  EXPECT_TRUE(has(findings_table({with_other_fetch_at(0, 0)}), "wrong: c2c f32 2^10"));
}

TEST(TuningText, ChangesOnlyTheBatchesThatResembleAFasterCase) {
  for (const Case& tuned : {kOne, kMany}) {
    const auto findings = search_with_times(
        {tuned}, [&](const std::string& method, int) { return fetches_otherwise(method, tuned) ? 0.5 : 1; });
    EXPECT_TRUE(has(findings_table(findings), "2.00x"));
    const std::string text = tuning_text(findings, test::h100());
    EXPECT_TRUE(text.starts_with("# " + test::h100().name + "\n"));
    EXPECT_TRUE(has(text, "the default took 1.000")) << text;
    for (Case subject = tuned; const Index batch : {1, 2, 4, 64, 2048, 4096, 1 << 17, 1 << 19}) {
      subject.batch = batch;
      const std::string schedule = schedule_of(subject, test::h100(), text);
      if (tuned == kOne ? batch <= 2 : batch >= 4096) {
        EXPECT_TRUE(runs(schedule, findings[0].best)) << batch << "\n" << text;
      } else {
        EXPECT_EQ(schedule, schedule_of(subject, test::h100())) << text;
      }
    }
  }
}

TEST(Search, MeasuresEveryCandidateOnTheEmulator) {
  emulator::Model small = emulator::h100();
  small.l2_bytes = 1 << 16;
  small.multiprocessors = 1;
  const emulator::ScopedMachine machine({.gpus = {small}});
  const auto findings = search({{Op::c2r, Precision::f32, {16}, 3}}, {.device = Device::gpu(0), .samples = 1});
  EXPECT_TRUE(findings.at(0).measured() && findings[0].faults.empty()) << findings_table(findings);
}

}  // namespace
}  // namespace texfft::perf
