#include <gtest/gtest.h>

#include <texfft/core/error.hpp>
#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/contenders/cufft_tiles.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/harness/arenas.hpp>
#include <texfft/perf/harness/sweep.hpp>
#include <texfft/perf/tune/candidates.hpp>
#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::perf {
namespace {

/// Copies in the result of the CPU engine. It stands in for cuFFT.
/// With `skipped`, that many bytes at the end of the output are left as they were.
std::unique_ptr<Contender> hosted_contender(const Case& subject, std::size_t skipped = 0) {
  Case apart = subject;
  apart.placement = Placement::out_of_place;
  apart.regime = Regime::streaming;
  const auto engine = cpu_entry(apart).plan();
  HostArray input = host_array(input_of(subject), input_noise(subject));
  HostArray workspace(engine->costs().workspace_bytes);
  HostArray result(output_of(subject).bytes());
  engine->run({input.data(), result.data(), {workspace.data(), workspace.size()}});
  result.resize(result.size() - skipped);
  return contender_of([result](const Buffers& buffers) {
    detail::check(cudaMemcpyAsync(buffers.output, result.data(), result.size(), cudaMemcpyDefault, buffers.stream), "");
  });
}

/// Cases are in double, so that the CPU engine is as precise as the reference must be.
std::vector<Row> measure(const Case& subject, const std::vector<Entry>& entries) {
  emulator::Model small = emulator::h100();
  small.l2_bytes = 1 << 16;
  small.multiprocessors = 1;
  const emulator::ScopedMachine machine({.gpus = {small}});
  std::vector<Runner> runners(entries.size());
  std::vector<Runner*> all;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    runners[i] = {{.subject = subject, .label = entries[i].label}, entries[i].plan()};
    runners[i].row.costs = runners[i].contender->costs();
    all.push_back(&runners[i]);
  }
  GpuArena(0).measure(subject, {hosted_contender(subject), exact_sample(subject)}, all, 1);
  std::vector<Row> rows;
  rows.reserve(runners.size());
  for (const Runner& runner : runners) rows.push_back(runner.row);
  return rows;
}

void expect_right(const Case& subject, const std::vector<Entry>& entries) {
  for (const Row& row : measure(subject, entries)) {
    SCOPED_TRACE(describe(subject) + ", " + describe(row.label));
    ASSERT_EQ(row.status, Status::ok) << row.reason;
    EXPECT_LT(row.accuracy->l2, 1e-15);
    EXPECT_EQ(row.timing.samples.size(), 1U);
  }
}

TEST(GpuArena, AProgramsOwnLayoutIsChecked) {
  using detail::dropin::DataTypes;
  const Case padded{Op::r2c, Precision::f64, {64}, 3, Placement::in_place};
  expect_right(padded, {laid_out_entries(padded, {{64}, DataTypes::of(CUFFT_D2Z), 3}).front()});
  const Case strided{Op::c2r, Precision::f64, {4, 6}, 3};
  expect_right(
      strided,
      {laid_out_entries(strided, {{4, 6}, DataTypes::of(CUFFT_Z2D), 3, {{4, 5}, 2, 50}, {{4, 6}, 3, 1}}).front()});
}

TEST(GpuArena, AnInterleavedBatchIsChecked) {
  const Case subject{.op = Op::c2r, .precision = Precision::f64, .shape = {8}, .batch = 3, .interleaved = true};
  expect_right(subject, {texfft_entry(subject, {.device = Device::gpu(0)})});
}

TEST(GpuArena, AWrongResultGetsNoTimeAndSpoilsNoOther) {
  const Case subject{Op::c2c, Precision::f64, {64}, 3};
  const auto hosted = [&](std::size_t skipped) {
    return Entry{subject, {"hosted"}, [=] { return hosted_contender(subject, skipped); }};
  };
  const auto rows = measure(subject, {hosted(0), hosted(sizeof(double)), hosted(0)});
  EXPECT_EQ(rows[1].status, Status::wrong);  // though the contender before it left the right last number
  EXPECT_TRUE(rows[1].timing.samples.empty());
  for (const int right : {0, 2}) {
    EXPECT_EQ(rows[right].status, Status::ok);
    EXPECT_EQ(rows[right].timing.method, Method::graph);
    EXPECT_EQ(rows[right].timing.samples.size(), 1U);
  }
}

TEST(GpuArena, CopiesAreExact) {
  const Case subject{Op::r2c, Precision::f64, {15}, 37};
  expect_right(subject, copy_entries(subject));
}

TEST(GpuArena, TheLaddersLowerRungsAreRight) {
  // The batch of short transforms ends within a block, and the long one has a block to itself.
  const Case short_ones{Op::c2c, Precision::f64, {32}, 35};
  expect_right(short_ones, ladder_entries(short_ones, "shared"));
  const Case long_one{Op::c2c, Precision::f64, {2048}};
  expect_right(long_one, {ladder_entries(long_one, "texture2d").back()});
  EXPECT_THROW(ladder_entries({.shape = {1 << 16}}, "texture1d").back().plan(), Unsupported);
}

TEST(GpuArena, TheDirectSumIsRightAcrossBlocksAndBorders) {
  const Case signal{.op = Op::conv_complex, .precision = Precision::f64, .shape = {4000}, .filter = {18}};
  const Case image{.op = Op::conv_real, .precision = Precision::f64, .shape = {35, 125}, .filter = {4, 3}};
  for (const Case& subject : {signal, image}) expect_right(subject, {direct_entry(subject)});
}

TEST(CufftTiles, PastingWhatWasCutRestoresAnImageAndAVolume) {
  const emulator::ScopedMachine machine({.gpus = {emulator::h100()}});
  const TileAxis axis{.extent = 29, .tile = 14, .step = 11, .count = 3, .lead = 3, .skip = 3};
  const TileAxis shorter{.extent = 13, .tile = 12, .step = 8, .count = 2, .lead = 1, .skip = 1};
  const ElementType type{Precision::f32, Domain::real};
  for (const Tiling& tiling : {Tiling{.y = shorter, .x = axis}, Tiling{axis, shorter, axis}}) {
    const HostArray signal =
        host_array({type, tiling.z.extent * tiling.y.extent * tiling.x.extent}, {.seed = 1, .bits = 24});
    const auto input = detail::upload(0, signal.data(), signal.size());
    const auto tiles = detail::allocate(0, tile_count(tiling) * tile_size(tiling) * type.bytes());
    const auto output = detail::allocate(0, signal.size());
    load_cut(type, Boundary::zero, tiling)->launch(tile_grid(tiling), nullptr, input.get(), tiles.get(), tiling);
    load_paste(type, tiling)->launch(tile_grid(tiling), nullptr, tiles.get(), output.get(), tiling);
    HostArray result(signal.size());
    detail::check(cudaMemcpy(result.data(), output.get(), result.size(), cudaMemcpyDefault), "reading the result");
    EXPECT_EQ(result, signal);
  }
}

TEST(GpuArena, TheLibraryIsMeasuredWithItsTable) {
  const Case subject{Op::c2r, Precision::f64, {64}, 3};
  const Row row = measure(subject, {texfft_entry(subject, {})}).at(0);
  ASSERT_EQ(row.status, Status::ok) << row.reason;
  EXPECT_EQ(row.timing.calls, 1);  // its input is restored before each
  EXPECT_EQ(row.costs.table.value().read_bytes, 64 * 16);
  EXPECT_LT(row.costs.table.value().error, 1e-16);
}

TEST(OnChip, NineTransformsGiveTheKnownMultipleOfOne) {
  const Case subject{Op::c2c, Precision::f64, {64}, 3, Placement::in_place, Regime::on_chip};
  const Row row = measure(subject, {texfft_entry(subject, {})}).at(0);
  ASSERT_EQ(row.status, Status::ok) << row.reason;
  EXPECT_LT(row.accuracy->l2, 2e-15);
  EXPECT_THROW(texfft_entry({.shape = {1 << 20}, .regime = Regime::on_chip}, {}).plan(), Unsupported);
}

TEST(OnChip, ATuningFilesDefaultIsTheRegimesOwnShape) {
  const test::TemporaryFile file("default.tuning", "f64 complex rows 6 | 0 | default\n");
  const Case subject{Op::c2c, Precision::f64, {64}, 3, Placement::in_place, Regime::on_chip};
  EXPECT_EQ(texfft_entry(subject, {.tuning = file.path()}).plan()->costs().schedule,
            texfft_entry(subject, {}).plan()->costs().schedule);
}

TEST(OnChip, ServesEveryLengthOfTheStudyInOnePass) {
  for (const Case& subject : cases_of(Suite::lut, {.regimes = {Regime::on_chip}})) {
    for (const detail::Limits& gpu : {test::h100(), detail::modelled_gpus().at("a100")}) {
      EXPECT_EQ(lengths_of(Candidates(subject, gpu).usual()), subject.shape) << describe(subject);
    }
  }
  EXPECT_THROW(texfft_entry({.shape = {1000}, .regime = Regime::on_chip}, {.twiddles = "shared"}).plan(), Unsupported);
  const Case smooth{.precision = Precision::f64, .shape = {60}, .batch = 3, .regime = Regime::on_chip};
  const Row row = measure(smooth, {texfft_entry(smooth, {.twiddles = "sincospi"})}).at(0);
  ASSERT_EQ(row.status, Status::ok) << row.reason;
  EXPECT_LT(row.accuracy->l2, 3e-15);
}

TEST(ExactSample, AgreesWithTheCpuEngineOnEveryKindOfCase) {
  std::vector<Contest> contests;
  const auto add = [&](const Case& subject) { contests.push_back({subject, {cpu_entry(subject)}}); };
  for (const Op op : {Op::c2c, Op::r2c, Op::c2r}) {
    for (const Shape& shape : parse_shapes("1 2 15 257 1024 6x10 3x5x7")) add({op, Precision::f64, shape, 3});
  }
  add({.op = Op::conv_complex, .precision = Precision::f64, .shape = {500}, .filter = {18}});
  add({.op = Op::conv_real, .precision = Precision::f64, .shape = {20, 30}, .filter = {7, 6}});
  add({.op = Op::conv_real, .precision = Precision::f64, .shape = {6, 9, 11}, .filter = {4, 3, 2}});
  add({Op::c2c, Precision::f64, {512}, 2, Placement::in_place});
  for (const Row& row : run_sweep(contests, {.samples = 1})) {
    ASSERT_EQ(row.status, Status::ok) << describe(row.subject) << ": " << row.reason;
    EXPECT_LT(row.accuracy->l2, 1e-15) << describe(row.subject);
  }
}

TEST(Sweep, AFailureIsARowAndTheSweepGoesOn) {
  const Case subject{.shape = {16}};
  const auto throwing = [&](const auto& error) {
    return Entry{subject, {kCpu}, [=]() -> std::unique_ptr<Contender> { throw error; }};
  };
  std::vector<std::size_t> arrivals;
  const auto rows = run_sweep(
      {{subject, {throwing(Unsupported("too long")), throwing(DeviceError("broken"))}},
       {subject, {cpu_entry(subject)}}},
      {.samples = 1, .on_rows = [&](const std::vector<Row>& arrived) { arrivals.push_back(arrived.size()); }});
  EXPECT_EQ(arrivals, (std::vector<std::size_t>{2, 1}));
  EXPECT_EQ(rows.at(0).status, Status::unsupported);
  EXPECT_EQ(rows.at(1).status, Status::failed);
  EXPECT_EQ(rows.at(1).reason, "broken");
  EXPECT_EQ(rows.at(2).status, Status::ok);
  EXPECT_EQ(rows.at(2).group, 1);
}

}  // namespace
}  // namespace texfft::perf
