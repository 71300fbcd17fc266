// The twiddle study: its entries, and the counters, clocks and energy that its rows gain.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <texfft/perf/harness/arenas.hpp>
#include <texfft/perf/harness/sweep.hpp>
#include <texfft/perf/record/record.hpp>
#include <texfft/perf/record/table.hpp>
#include <texfft/perf/suites/suites.hpp>
#include <texfft/perf/tune/search.hpp>
#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::perf {
namespace {

using Names = std::vector<std::string>;

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST(SourceRanges, DoubleASizeAndCountAParameter) {
  EXPECT_EQ(expand_sources({"global", "coarse-fine:2..8", "a.cuh:-1..1"}),
            (Names{"global", "coarse-fine:2", "coarse-fine:4", "coarse-fine:8", "a.cuh:-1", "a.cuh:0", "a.cuh:1"}));
  for (const char* plain : {"../a.cuh", "1..2", "x:1..2/a.cuh", "a.cuh:1..", "a.cuh:3"}) {
    EXPECT_EQ(expand_sources({plain}), Names{plain});
  }
  for (const char* bad : {"a.cuh:2..1", "a.cuh:0..64", "a.cuh:-2147483648..2147483647", "coarse-fine:8..4"}) {
    EXPECT_TRUE(test::refuses([&] { expand_sources({bad}); }, "a range rises")) << bad;
  }
  EXPECT_TRUE(test::refuses([] { expand_sources({"coarse-fine:0..8"}); }, "a power of two"));
  EXPECT_TRUE(test::refuses([] { expand_sources({"global:1..2"}); }, "unknown twiddle source"));
}

TEST(Study, SweepsSizesMetersSomeRowsAndTakesSmoothLengths) {
  const std::vector<Contest> contests = contests_of(Suite::lut, {}, Device::gpu(0));
  const auto entries_of = [&](std::string_view name) {
    return std::ranges::find(contests, name, [](const Contest& one) { return describe(one.subject); })->entries;
  };
  const auto on_chip = entries_of(describe(Case{.shape = {4096}, .batch = 32768, .regime = Regime::on_chip}));
  EXPECT_EQ(std::ranges::count(on_chip, kSized, [](const Entry& entry) { return entry.label.variant; }), 10 + 4);
  EXPECT_EQ(std::ranges::count(on_chip, true, &Entry::metered), 13);
  for (const Entry& entry : entries_of("c2c f32 1000 x134217")) {
    EXPECT_FALSE(entry.metered || entry.label.twiddles == "shared");
  }
}

TEST(Study, RatesOnChipCountEveryRepeat) {
  const Row own{.subject = {.shape = {8}, .regime = Regime::on_chip}, .label = {"texfft"}, .timing = {.samples = {3}}};
  const Row copy{.subject = own.subject, .label = {kCopy}, .timing = {.samples = {1}}};
  EXPECT_TRUE(holds(results_table({own, copy}), "3.00x")) << results_table({own, copy});
}

TEST(Energy, PowerIsTakenBetweenStepsOfTheTotal) {
  std::vector<EnergyReading> readings;
  for (int ms = 0; ms < 570; ++ms) {  // it rises at 30, 130, ..., by 10 J at first and then by 50
    const int steps = (ms + 70) / 100;
    readings.push_back({1.0 * ms, 1000.0 + 10 * std::min(steps, 2) + 50 * std::max(steps - 2, 0)});
  }
  EXPECT_DOUBLE_EQ(mean_watts(readings, 150).value(), 500);
  EXPECT_FALSE(mean_watts(readings, 500));
  const Row row{.subject = {.shape = {8}, .batch = 100, .regime = Regime::on_chip}, .energy = Energy{450, 2}};
  EXPECT_DOUBLE_EQ(joules_per_transform(row), 1e-3);
}

TEST(Energy, IsPrintedAndRecorded) {
  const Row row{
      .subject = {.shape = {8}, .batch = 100}, .timing = {.samples = {2}}, .energy = Energy{450, 2, {1755, 2619}}};
  EXPECT_TRUE(holds(energy_table({row}), "0.009    450        2    1755")) << energy_table({row});
  EXPECT_TRUE(
      holds(dump(row_json(row)),
            R"("energy":{"call_ms":2.0,"clocks":{"memory_mhz":2619,"sm_mhz":1755},"watts":450.0,"joules":0.009})"));
}

Metrics made_up_metrics() {
  Metrics metrics = wanted_metrics();
  metrics.at("l1tex__t_sectors_pipe_tex_mem_texture.sum") = 200;
  metrics.at("l1tex__t_sectors_pipe_tex_mem_texture_lookup_hit.sum") = 150;
  metrics.at("smsp__warps_active.sum") = 1000;
  metrics.at("smsp__warps_issue_stalled_wait.sum") = 100;
  metrics.at("smsp__warps_issue_stalled_tex_throttle.sum") = 400;
  metrics.at("dram__bytes.sum") = 2e6;
  return metrics;
}

TEST(Counters, EveryMetricExistsOnEveryGeneration) {
  try {
    EXPECT_LE(cupti_passes("GH100"), 6);
  } catch (const Unsupported& absent) {
    GTEST_SKIP() << absent.what();
  }
  for (const char* chip : {"TU104", "GA100", "GB202"}) EXPECT_GT(cupti_passes(chip), 0) << chip;
}

class Readings : public testing::Test {
 protected:
  static emulator::Model small() {
    emulator::Model model = emulator::h100();
    model.l2_bytes = 1 << 16;
    model.multiprocessors = 1;
    return model;
  }

  const emulator::ScopedMachine machine_{{.gpus = {small()}}};
  const Case subject_{Op::c2c, Precision::f64, {64}, 3};
  const Sweep sweep_{.device = Device::gpu(0), .samples = 1, .reference = plan_in_double};
  const std::vector<Contest> contests_ = {{subject_, {texfft_entry(subject_, {}), copy_entries(subject_).front()}}};
};

TEST_F(Readings, CountersComeFromAPassOfTheirOwn) {
  std::vector<Row> rows = run_sweep(contests_, sweep_);
  const std::vector<double> samples = rows.at(0).timing.samples;
  const auto profiler = [](const std::vector<Trial>& trials, Stream stream) {
    for (const Trial& trial : trials) {
      trial.untimed();
      trial.timed();
    }
    detail::check(cudaStreamSynchronize(stream), "");
    return std::vector<Metrics>(trials.size(), made_up_metrics());
  };
  EXPECT_EQ(add_counters(rows, contests_, sweep_, [&](int) { return profiler; }), "");
  EXPECT_EQ(rows[0].timing.samples, samples);
  EXPECT_FALSE(rows[1].counters);
  EXPECT_TRUE(holds(counters_table(rows), "tex_throttle          0.4              0.75")) << counters_table(rows);
  const std::string json = dump(row_json(rows[0]));
  EXPECT_TRUE(holds(json, R"("counters":{"constant_requests":0.0,"dram_bytes":2000000.0,)")) << json;
  EXPECT_TRUE(holds(json, R"("texture_hit_rate":0.75,)") && !holds(json, "l1_hit_rate")) << json;
}

TEST_F(Readings, ARefusalOfCountersLeavesTheTimes) {
  std::vector<Row> rows = run_sweep(contests_, sweep_);
  EXPECT_EQ(add_counters(rows, contests_, sweep_, [](int) -> Profiler { throw Error("not permitted"); }),
            "not permitted");
  EXPECT_TRUE(rows.at(0).status == Status::ok && !rows[0].timing.samples.empty() && !rows[0].counters);
  EXPECT_EQ(counters_table(rows), "");
}

TEST_F(Readings, ClocksAreKeptWhereEnergyCannotBeRead) {
  Runner runner{{.subject = subject_}, contests_[0].entries[0].plan(), true};
  const Sensors sensors{.clocks = [] { return Clocks{1980, 2619}; }};
  GpuArena(0, sensors).measure(subject_, {plan_in_double(subject_), exact_sample(subject_)}, {&runner}, 1);
  EXPECT_FALSE(runner.row.energy);
  EXPECT_TRUE(holds(dump(row_json(runner.row)), R"("clocks":{"memory_mhz":2619,"sm_mhz":1980})"));
}

}  // namespace
}  // namespace texfft::perf
