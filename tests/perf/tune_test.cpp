#include <algorithm>

#include <texfft/fft/planner/methods/source_tuning.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/perf/tune/findings.hpp>
#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/planning.hpp>
#include <texfft/tests/support/saved_tuning.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::perf {
namespace {

using detail::Method;
using detail::to_text;
using test::refuses;

std::string schedule_of(const Case& subject, const detail::Limits& limits, const std::string& tuning = "") {
  const detail::Target target{.limits = limits, .precision = subject.precision, .tuning = detail::parse_tuning(tuning)};
  return detail::plan_transform(test::decompose(problem_of(subject)), target).describe();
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
  return search(starts_of(cases, test::h100()), test::h100(), [&](const std::vector<Contest>& contests) {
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
  for (const char* bad : {"2", "8x2"}) {
    EXPECT_TRUE(refuses([&] { tuning_cases({.sizes = parse_shapes(bad)}); }, "axes of at least 4 points"));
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
  for (const char* layout : {"*", ">"}) EXPECT_TRUE(has(batched, layout)) << batched;
  EXPECT_TRUE(has(layouts({.shape = {1 << 15}}), "; "));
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

TEST(TuningText, AddsToWhatWasSaved) {
  const std::string earlier =
      "slowness dram=2\n# mine\nf32 complex rows 10 | 0 | 10 p4 t256 r1\nf32 complex rows 8 | 0 | 8 p4 t64 r1  # "
      "kept\n";
  const test::SavedTuning saved(test::h100(), earlier);
  const auto findings =
      search_with_times({kMany}, [&](const std::string& method, int) { return fetches_otherwise(method) ? 0.5 : 1; });
  const std::string text = merged(earlier, tuning_text(findings, test::h100()));
  EXPECT_EQ(detail::parse_tuning(text).slowness, detail::Slowness{.dram = 2});
  EXPECT_TRUE(has(text, "# mine\n") && has(text, "8 p4 t64 r1  # kept\n")) << text;
  EXPECT_TRUE(has(schedule_of(kOne, test::h100(), text), "[10 p4 t256 r1]")) << text;
  EXPECT_TRUE(runs(schedule_of(kMany, test::h100(), text), findings[0].best)) << text;
  EXPECT_EQ(merged(text, tuning_text(findings, test::h100())), text);
  EXPECT_FALSE(detail::parse_tuning(merged(text, heading(test::h100(), {}))).slowness);
}

TEST(Search, TunesEachLaunchOfSeveralAxes) {
  const Case volume = {.shape = {256, 256, 256}, .batch = 8};
  const auto findings =
      search_with_times({volume}, [&](const std::string& method, int) { return has(method, "each") ? 0.5 : 1; });
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].scope.steps + findings[1].scope.steps, 3U);
  const std::string text = tuning_text(findings, test::h100());
  for (const Finding& finding : findings)
    EXPECT_TRUE(finding.improved() && runs(schedule_of(volume, test::h100(), text), finding.best)) << text;
  const Case one = {.shape = {256, 256}};
  EXPECT_EQ(schedule_of(one, test::h100(), text), schedule_of(one, test::h100()));
}

TEST(Search, StartsFromAProgramsHeaviestPlansInTheirOwnLayouts) {
  const auto plans = read_plans(test::TemporaryFile("plans", R"([
      {"op": "c2r", "precision": "f32", "batch": 3, "shape": [16], "placement": "in-place", "calls": 1},
      {"op": "c2c", "precision": "f32", "batch": 1, "shape": [1], "placement": "in-place", "calls": 1},
      {"op": "c2c", "precision": "f32", "batch": 4, "shape": [8], "placement": "out-of-place", "calls": 9,
       "input": {"embed": [8], "stride": 4, "distance": 1}, "output": {"embed": [8], "stride": 4, "distance": 1}}])")
                                    .path());
  emulator::Model small = emulator::h100();
  small.l2_bytes = 1 << 16;
  small.multiprocessors = 1;
  const emulator::ScopedMachine machine({.gpus = {small}});
  const detail::Limits& limits = detail::limits_of(0);
  const std::vector<Finding> starts = starts_of(plans, limits);
  ASSERT_EQ(starts.size(), 2U);
  EXPECT_EQ(starts[0].candidates(limits).signature(), "f32 complex columns 3");
  for (const Finding& start : starts) {
    const Method other = start.candidates(limits).around(start.usual, Knob::registers).at(1);
    const Row row =
        run_sweep({{start.subject, {start.entry(other, limits)}}}, {Device::gpu(0), 1, plan_in_double}).at(0);
    EXPECT_TRUE(row.ok() && runs(row.costs.schedule, other)) << row.reason << row.costs.schedule;
  }
}

TEST(Search, GivesEachSourceItsOwnMethodAndEntries) {
  const std::string odd = "lab/my #1|50%.cuh:8";
  auto findings =
      search(starts_of({kMany}, test::h100(), {"texture1d", "global"}), test::h100(),
             [](const std::vector<Contest>& contests) {
               std::vector<Row> rows;
               for (int group = 0; group < std::ssize(contests); ++group) {
                 for (const Entry& entry : contests[group].entries) {
                   const bool helps = entry.label.twiddles == "global" && fetches_otherwise(entry.label.variant);
                   rows.push_back({group, entry.subject, entry.label, Status::ok, "", {.samples = {helps ? 0.5 : 1}}});
                 }
               }
               return rows;
             });
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_FALSE(findings[0].improved());
  EXPECT_TRUE(findings[1].improved());
  EXPECT_EQ(tuned_contests(findings, test::h100()).at(0).entries.size(), 4U);

  const std::string others = "f32 complex rows 10 | 26 | 10 p4 t256\n";
  const std::string mine = "f32 complex rows 10 " + detail::tag_of_source(odd) + " | 0 | 10 p8 t128\n";
  const detail::Tuning tuning = detail::parse_tuning(tuning_text(findings, test::h100()) + others + mine);
  const auto method_for = [&](const std::string& twiddles) {
    const detail::Tuning own = detail::tuning_for_source(tuning, twiddles);
    return to_text(*detail::find_method(own, "f32 complex rows 10", points_of(kMany)));
  };
  EXPECT_EQ(method_for("global"), to_text(findings[1].best));
  EXPECT_EQ(method_for("texture1d"), "");
  EXPECT_TRUE(method_for("sincospi").starts_with("10 p4 t256"));
  EXPECT_TRUE(method_for("elsewhere/" + odd).starts_with("10 p8 t128"));
  EXPECT_TRUE(refuses([] { tuning_sources({.twiddles = {"global", "global"}}); }, "has the name of another"));
}

TEST(Candidates, FollowTheRegimeAndTheSource) {
  const Candidates on_chip({.shape = {1 << 14}, .batch = 8192, .regime = Regime::on_chip}, test::h100());
  for (const Method& method : on_chip.around(on_chip.usual(), Knob::layout)) EXPECT_EQ(lengths_of(method).size(), 1U);
  EXPECT_EQ(Candidates({.shape = {1000}}, test::h100(), "global").signature(), "f32 complex rows n1000");
  EXPECT_EQ(Candidates({.shape = {1000}}, test::h100(), "shared").signature(), "f32 chirp rows 11");
}

TEST(Search, MeasuresEveryCandidateOnTheEmulator) {
  emulator::Model small = emulator::h100();
  small.l2_bytes = 1 << 16;
  small.multiprocessors = 1;
  const emulator::ScopedMachine machine({.gpus = {small}});
  const auto findings = search(starts_of({Case{Op::c2r, Precision::f32, {16}, 3}}, detail::limits_of(0)),
                               {.device = Device::gpu(0), .samples = 1});
  EXPECT_TRUE(findings.at(0).measured() && findings[0].faults.empty()) << findings_table(findings);

  // An fp16 table is right only by the limit that its own error sets.
  Finding half{
      .subject = {.shape = {64}, .batch = 3, .regime = Regime::on_chip}, .usual_ms = 1, .twiddles = "texture-fp16"};
  half.usual = half.best = half.candidates(detail::limits_of(0)).usual();
  const auto rows =
      run_sweep(tuned_contests({half}, detail::limits_of(0)),
                {.device = Device::gpu(0), .samples = 1, .reference = plan_in_double, .reference_name = "texfft-f64"});
  ASSERT_EQ(rows.at(1).status, Status::ok) << rows[1].reason;
  EXPECT_GT(rows[1].accuracy->l2, 1e-4);
  EXPECT_EQ(rows[1].accuracy->reference, "texfft-f64");
  EXPECT_STREQ(Sweep().reference_name, "cufft-f64");
  EXPECT_TRUE(has(race_table(rows), "1.000x")) << race_table(rows);
}

}  // namespace
}  // namespace texfft::perf
