// What the planner chooses for every case of the benchmarks and for some odd layouts, on each modelled GPU, against the
// files in schedules/. After a change that is meant, run with TEXFFT_UPDATE_SNAPSHOTS=1 and read the diff.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include <texfft/conv/planner/planner.hpp>
#include <texfft/core/disk_cache.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/text_file.hpp>
#include <texfft/fft/planner/planner.hpp>
#include <texfft/fft/program.hpp>
#include <texfft/perf/suites/suites.hpp>
#include <texfft/tests/fft/gpus.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

/// By the problem's name.
using Snapshot = std::map<std::string, std::string>;

/// Each launch's method and grid, then a digest of its kernel's instantiation.
std::string text_of(const detail::Schedule& schedule) {
  std::string text;
  for (const detail::Launch& launch : schedule.launches) {
    const std::string kernel = render(schedule, launch, detail::find_source("texture1d")).kernel.instantiation;
    text += concat("[", detail::to_text({launch.method}), "] ", launch.grid.blocks, "/", launch.grid.cluster_blocks,
                   " blocks, ", launch.grid.shared_bytes, " B, lag ", launch.pace.lag_tiles, " #",
                   detail::digest(kernel).substr(0, 6), "; ");
  }
  Index bytes = 0;
  for (const auto& [slot, region_bytes] : schedule.regions) bytes += slot == detail::Slot::counters ? 0 : region_bytes;
  return concat(text, bytes / detail::Target{.precision = schedule.precision}.point_bytes(), " in scratch");
}

std::string text_of(const Problem& problem, const detail::Limits& gpu) {
  return text_of(plan_transform(detail::decompose(problem), {.limits = gpu, .precision = problem.precision}));
}

std::string text_of(const Convolution& convolution, const detail::Limits& gpu) {
  const auto planned = plan_convolution(detail::geometry_of(convolution), {gpu, convolution.precision});
  return concat(text_of(planned.convolve), "; filters ", text_of(planned.transform_filters));
}

void add_odd_layouts(const detail::Limits& gpu, Snapshot& snapshot) {
  for (const Index length : {8, 64, 1024, 16384, 262144, 37, 1009, 100003}) {
    for (const Index lines : {Index{3}, (Index{1} << 25) / length + 1}) {
      const auto add = [&](const char* name, const Problem& problem) {
        snapshot[concat(name, " ", length, " x", lines)] = text_of(problem, gpu);
      };
      add("columns", {.shape = {length, lines}, .axes = {0}});
      add("padded", {.shape = {length - 3}, .batch = lines, .lengths = {length}});
      add("sliced", {.shape = {length}, .batch = lines, .input_strides = {length + 5, 1}});
      add("frames", {.shape = {lines, 2 * length},
                     .batch = 2,
                     .kind = Kind::real_to_complex,
                     .axes = {1},
                     .input_strides = {(lines + 2) * length, length, 1}});
    }
  }
  for (const Index taps : {9, 300, 20000}) {
    snapshot[concat("bank ", taps)] =
        text_of(Convolution{.signal = {1, 1 << 22}, .filter = {5, taps}, .axes = {1}}, gpu);
  }
  for (const Index taps : {3, 9, 31}) {
    snapshot[concat("volume ", taps)] =
        text_of(Convolution{.signal = {256, 256, 256}, .filter = {taps, taps, taps}}, gpu);
  }
}

Snapshot snapshot_on(const detail::Limits& gpu) {
  Snapshot snapshot;
  for (const Suite suite : {Suite::fft, Suite::shapes, Suite::conv, Suite::lut, Suite::batches, Suite::smooth}) {
    for (const Case& subject : cases_of(suite, {})) {
      if (subject.regime == Regime::on_chip) continue;  // it has the schedule of `streaming`
      snapshot[describe(subject)] =
          is_convolution(subject.op) ? text_of(convolution_of(subject), gpu) : text_of(problem_of(subject), gpu);
    }
  }
  add_odd_layouts(gpu, snapshot);
  return snapshot;
}

using Schedules = testing::TestWithParam<detail::Limits>;

TEST_P(Schedules, MatchTheirSnapshot) {
  const auto path = concat(TEXFFT_SOURCE_DIR "/tests/perf/schedules/sm_", GetParam().architecture, ".txt");
  std::string text;
  for (const auto& [name, schedule] : snapshot_on(GetParam())) text += concat(name, ": ", schedule, "\n");
  if (std::getenv("TEXFFT_UPDATE_SNAPSHOTS") != nullptr) std::ofstream(path) << text;
  EXPECT_EQ(text, detail::read_text_file(path));
}

INSTANTIATE_TEST_SUITE_P(, Schedules, testing::ValuesIn(test::every_gpu()),
                         [](const auto& gpu) { return concat("sm_", gpu.param.architecture); });

}  // namespace
}  // namespace texfft::perf
