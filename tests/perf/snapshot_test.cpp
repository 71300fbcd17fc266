// What the planner chooses for every case of the benchmarks and for some odd layouts, on each modelled GPU, against the
// files in schedules/. After a change that is meant, run with TEXFFT_UPDATE_SNAPSHOTS=1 and read the diff.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include <texfft/core/disk_cache.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/text_file.hpp>
#include <texfft/fft/codegen/loop_text.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/perf/suites/suites.hpp>
#include <texfft/spectral/graph_of.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/planning.hpp>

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
  return text_of(plan_transform(test::decompose(problem), {.limits = gpu, .precision = problem.precision}));
}

/// Each section, as above or by its loop and its size.
std::string text_of(const detail::Graph& graph, const detail::Limits& gpu) {
  std::string text;
  for (const detail::Section& section : plan(graph, detail::Target{gpu, graph.precision}).sections) {
    const auto* sweep = std::get_if<detail::Sweep>(&section.work);
    const auto schedules = schedules_of(section);
    if (sweep != nullptr) {
      text += concat("loop ", static_cast<int>(sweep->loop), " of ", sweep->count);
    } else if (const auto* sum = std::get_if<detail::DirectSum>(&section.work)) {
      text += concat(sum->arguments.threads, " threads of ", loop_kernels_of(section)[0].instantiation);
    } else if (const auto* causal = std::get_if<detail::DirectCausal>(&section.work)) {
      text += concat(causal->slices(), " slices of ", loop_kernels_of(section)[0].instantiation);
    } else {
      text += text_of(*schedules[0].first) + (schedules.size() > 1 ? "; filters " + text_of(*schedules[1].first) : "");
    }
    text += " | ";
  }
  return text.substr(0, text.size() - 3);
}

std::string text_of(const Convolution& convolution, const detail::Limits& gpu) {
  return text_of(graph_of(convolution, detail::Use::kept), gpu);
}

/// Those of perf/fused.py, and some that take other roads.
void add_fused_jobs(const detail::Limits& gpu, Snapshot& snapshot) {
  const auto add = [&](const std::string& name, const auto&... job) {
    snapshot[name] = text_of(detail::graph_of(job...), gpu);
  };
  const auto rows = [](const Shape& shape, Index points = 1 << 27) {
    return Problem{shape, points / detail::element_count(shape)};
  };
  for (const Index length : {1 << 12, 1 << 16, 1 << 20}) {
    Problem problem = rows({length}, 1 << 28);
    problem.input_format = problem.output_format = ElementFormat::f16;
    add(concat("half ", length), problem);
    add(concat("hooked ", length), Problem{.shape = {length}, .batch = problem.batch, .store_hook = {"text"}});
  }
  for (const Shape& shape : {Shape{1024}, Shape{8, 8}, Shape{64, 64}}) {
    for (const Trigonometric what : {Trigonometric::dct2, Trigonometric::dct3, Trigonometric::dct4}) {
      Problem problem = rows(shape, 1 << 28);
      problem.kind = Kind::real_to_real;
      problem.trigonometric = {what};
      add(concat("dct", static_cast<int>(what) + 1, " ", detail::shape_text(shape)), problem);
    }
  }
  for (const Shape& shape : {Shape{4096}, Shape{1 << 16}, Shape{64, 64}, Shape{128, 128}, Shape{256, 256},
                             Shape{512, 512}, Shape{300, 200}, Shape{64, 64, 64}}) {
    Problem problem = rows(shape);
    add("operator " + detail::shape_text(shape), problem, SpectralOperation{shape, Domain::complex});
    problem.kind = Kind::real_to_complex;
    add("real operator " + detail::shape_text(shape), problem, SpectralOperation{output_shape(problem)});
  }
  for (const auto& [length, hop] : {std::pair{400, 160}, {512, 128}, {1024, 256}, {65536, 16384}}) {
    const Frames clips = {480000, 64, length, hop};
    add(concat("stft ", length), StftProblem{clips});
    add(concat("spectrogram ", length), StftProblem{.frames = clips, .power = 2});
    add(concat("istft ", length), IstftProblem{clips, 1 + 480000 / hop});
  }
  for (const Detrend detrend : {Detrend::none, Detrend::constant, Detrend::linear}) {
    const auto number = static_cast<int>(detrend);
    add(concat("welch 256, detrend ", number), WelchProblem{.frames = {1 << 21, 64, 256, 128}, .detrend = detrend});
    for (const ElementFormat format : {ElementFormat::native, ElementFormat::i16}) {
      const ElementType type = {Precision::f32, Domain::complex, format};
      add(concat("welch ", detail::name_of(type), ", detrend ", number),
          WelchProblem{.frames = {1 << 25, 1, 4096, 2048, type}, .detrend = detrend});
    }
  }
}

/// Those of perf/causal.py.
void add_causal_jobs(const detail::Limits& gpu, Snapshot& snapshot) {
  using enum detail::CausalArray;
  for (const auto& [batch, channels, length, taps] : std::vector<std::array<Index, 4>>{{64, 768, 1024, 1024},
                                                                                       {16, 768, 4096, 4096},
                                                                                       {8, 768, 8192, 8192},
                                                                                       {4, 768, 16384, 16384},
                                                                                       {2, 768, 32768, 32768},
                                                                                       {1, 512, 131072, 131072},
                                                                                       {2, 32, 1 << 20, 1 << 20},
                                                                                       {8, 768, 8192, 128},
                                                                                       {8, 768, 8192, 4}}) {
    for (const auto& arrays : {std::vector{output}, {output_gradient, signal_gradient, filter_gradient}}) {
      detail::CausalProblem problem = {batch, channels, length, taps};
      problem.format(signal) = problem.format(filter) = ElementFormat::bf16;
      for (const detail::CausalArray array : arrays) problem.format(array) = ElementFormat::bf16;
      const detail::Graph graph = graph_of(problem);
      snapshot[graph.title] = text_of(graph, gpu);
    }
  }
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
  for (const Index taps : {9, 10, 300, 20000}) {
    snapshot[concat("bank ", taps)] =
        text_of(Convolution{.signal = {1, 1 << 22}, .filter = {5, taps}, .axes = {1}}, gpu);
  }
  for (const Index taps : {3, 9, 31}) {
    snapshot[concat("volume ", taps)] =
        text_of(Convolution{.signal = {256, 256, 256}, .filter = {taps, taps, taps}}, gpu);
  }
  snapshot["circular 4096"] = text_of(
      Convolution{.signal = {32768, 4096}, .filter = {4096}, .domain = Domain::complex, .mode = Mode::circular}, gpu);
  snapshot["circular 1024x1024"] =
      text_of(Convolution{.signal = {256, 1024, 1024}, .filter = {1024, 1024}, .mode = Mode::circular}, gpu);
  snapshot["same 128x128x128"] =
      text_of(Convolution{.signal = {16, 128, 128, 128}, .filter = {255, 255, 255}, .mode = Mode::same}, gpu);
}

Snapshot snapshot_on(const detail::Limits& gpu) {
  Snapshot snapshot;
  for (const Suite suite : {Suite::fft, Suite::shapes, Suite::conv, Suite::lut, Suite::batches, Suite::smooth}) {
    for (const Case& subject : cases_of(suite, {})) {
      if (subject.regime == Regime::on_chip) continue;  // no program runs its schedules
      snapshot[describe(subject)] =
          is_convolution(subject.op) ? text_of(convolution_of(subject), gpu) : text_of(problem_of(subject), gpu);
    }
  }
  add_odd_layouts(gpu, snapshot);
  add_fused_jobs(gpu, snapshot);
  add_causal_jobs(gpu, snapshot);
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
