#include <CLI/CLI.hpp>
#include <array>
#include <cstdlib>
#include <iostream>
#include <memory>

#include <texfft/cli/commands/bench.hpp>
#include <texfft/cli/ranks/bench.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/perf/harness/sweep.hpp>
#include <texfft/perf/record/record.hpp>

namespace texfft::cli {
namespace {

using Words = std::vector<std::string>;

/// Of names, sizes or the words of an enumeration.
template <class Item>
void add_list(CLI::App& command, const char* flag, std::vector<Item>& items, const char* help) {
  const auto read = [&items](const Words& words) {
    if constexpr (std::is_enum_v<Item>) {
      std::ranges::transform(words, std::back_inserter(items), perf::parse_word<Item>);
    } else if constexpr (std::is_same_v<Item, Shape>) {
      items = perf::parse_shapes(detail::join(words, " "));
    } else {
      items = words;
    }
  };
  command.add_option_function<Words>(flag, read, help)->delimiter(',')->type_name("LIST");
}

void add_samples(CLI::App& command, int& samples, const char* help) {
  command.add_option("--samples", samples, help)->check(CLI::Range(perf::kLeastSamples, 10000))->capture_default_str();
}

void add_readings(CLI::App& command, BenchRequest& request, CLI::Option* needed = nullptr) {
  for (CLI::Option* flag :
       {command.add_flag("--counters", request.counters, "Read hardware counters too, after all timing"),
        command.add_flag("--energy", request.energy, "Measure the energy of every row, for 0.6 s each")}) {
    if (needed != nullptr) flag->needs(needed);
  }
}

/// The library reads the variable when it first asks about a GPU, which is after the flags have been read.
void add_limits(CLI::App& command) {
  const auto set = [](const std::string& model) { setenv("TEXFFT_LIMITS", model.c_str(), 1); };
  command.add_option_function<std::string>("--limits", set, "Run this model of GPU's schedules, under its limits")
      ->transform(CLI::IsMember(detail::modelled_gpus(), CLI::ignore_case));
}

/// The flags that pick a suite's cases.
void add_case_flags(CLI::App& suite, const std::string& name, perf::Selection& selection) {
  const bool drawn = is_drawn(perf::parse_word<perf::Suite>(name));
  if (!drawn) {
    add_list(suite, "--sizes", selection.sizes, "Such as 2^10,2^16..2^20,1000,512x512, in place of the suite's own");
  }
  add_list(suite, "--precision", selection.precisions, "f32, f64");
  if (name == "conv") {
    add_list(suite, "--filters", selection.filters, "Taps to go with --sizes, such as 257 or 7x6");
    add_list(suite, "--op", selection.ops, "conv-real, conv-complex");
    return;
  }
  const bool of_sources = name == "lut" || name == "ladder";
  if (name != "fft" && !of_sources) add_list(suite, "--op", selection.ops, "c2c, r2c, c2r");
  if (drawn) return;
  suite.add_option("--batch", selection.batch, "Transforms in one call (default: 1 GiB of input; 1 for latency)");
  add_list(suite, "--placement", selection.placements, "out-of-place, in-place");
  add_list(suite, "--regime", selection.regimes, "streaming, latency, on-chip");
  if (of_sources) return;
  suite.add_flag("--interleaved", selection.interleaved, "The batch is the fastest axis: transform along slow ones")
      ->needs("--sizes");
}

void add_suite(CLI::App& bench, const std::string& name, const std::string& description) {
  const auto request = std::make_shared<BenchRequest>(BenchRequest{.suite = name});
  perf::Selection& selection = request->selection;
  CLI::App* suite = bench.add_subcommand(name, description)->callback([request] { run_bench(*request); });
  if (name != "batches") add_case_flags(*suite, name, selection);
  add_list(*suite, "--twiddles", selection.twiddles,
           "Twiddle sources, by name or as .cuh files; NAME:A..B sweeps a size");
  add_list(*suite, "--fetch", selection.fetches, "auto, each, per-stage");
  suite->add_option("--tuning", selection.tuning, "A tuning file, in place of the GPU's saved one");
  if (name != "conv" && name != "lut") {
    suite->add_option("--vkfft", selection.vkfft, "The path of pyvkfft 2025.1's CUDA library, to time VkFFT too");
  }
  suite->add_flag("--quick", selection.quick, "A few small cases");
  add_limits(*suite);
  add_readings(*suite, *request);
  add_samples(*suite, request->samples, "Of each contender");
  suite->add_option("--seed", selection.seed, "Of the input, and of any problems that are drawn")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  suite->add_option("--device", request->device, "auto, cpu, or a GPU's number")->capture_default_str();
  suite->add_option(
      "-o,--output", request->output,
      "The record (default: results/GPU/" + name + ".json for the whole suite on a GPU, else bench-" + name + ".json)");
}

void add_study(CLI::App& bench) {
  const auto flags = std::make_shared<StudyFlags>();
  perf::StudyRequest& request = flags->request;
  CLI::App* study = bench.add_subcommand("multigpu", "Links, and strong and weak scaling over several GPUs");
  study->callback([flags] { run_study(*flags); })->option_defaults()->always_capture_default();
  study->add_option("--device", flags->device, "all, or GPUs' numbers such as 0,1,2; 0,0,0,0 rehearses on one");
  study->add_option("--length", request.length, "Of each transform of the batch");
  study->add_option("--batch", request.batch, "For strong scaling; weak scaling gives each GPU a quarter of it");
  study->add_option("--edge", request.edge, "Of the cube that is transformed by slabs");
  study->add_option("--placements", request.placements, "Measure only these")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(std::begin(perf::kSiteNames), std::end(perf::kSiteNames))));
  add_samples(*study, request.samples, "Of each row");
  study->add_option("-o,--output", flags->output,
                    "The record (default: results/GPU/multigpu.json with no other flag, else bench-multigpu.json)");
}

void add_ranks(CLI::App& bench) {
  const auto flags = std::make_shared<RankFlags>();
  perf::RankRequest& request = flags->request;
  CLI::App& ranks = *bench.add_subcommand("ranks", "Strong and weak scaling on the ranks that mpirun or srun starts");
  ranks.callback([flags] { run_ranks_bench(*flags, command_words()); });
  CLI::Option* size =
      ranks.add_option("--log2-points", request.log2_points,
                       "For strong scaling; weak scaling gives each rank an eighth (default: 27 on GPUs, else 24)");
  size->check(CLI::Range(perf::kFewestLog2Points, perf::kMostLog2Points));
  ranks.add_flag_callback("--quick", [&request] { request.log2_points = 16; }, "2^16 points")->excludes(size);
  ranks.add_flag_callback(
      "--natural", [&request] { request.spectrum = Spectrum::natural; },
      "Split the spectrum like the signal, which takes one more exchange");
  ranks.add_option("--chunks", request.chunks, "Of each stage; 1 overlaps nothing (default: by size)")
      ->check(CLI::Range(1, detail::multi::kMostChunks));
  add_samples(ranks, request.samples, "Of each row");
  ranks.add_option("--device", flags->device, "auto, cpu, or GPUs' numbers such as 0,1")->capture_default_str();
  ranks.add_option("--threads", flags->threads, "Of each rank on the CPU")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  ranks.add_option("-o,--output", flags->output,
                   "The record (default: bench-ranks-gpu-P.json or bench-ranks-cpu-P.json)");
}

void add_plans(CLI::App& bench) {
  const auto request = std::make_shared<BenchRequest>(BenchRequest{.output = "bench-plans.json"});
  CLI::App& plans = *bench.add_subcommand("plans", "A program's own transforms, and the time that it would save");
  plans.callback([request] { run_plans(*request); });
  plans.add_option("FILE", request->plans, "What 'texfft run --record' wrote")->required();
  add_limits(plans);
  add_samples(plans, request->samples, "Of each contender");
  plans.add_option("--device", request->device, "auto, cpu, or a GPU's number")->capture_default_str();
  plans.add_option("-o,--output", request->output, "The record")->capture_default_str();
}

void add_tune(CLI::App& program) {
  const auto request = std::make_shared<BenchRequest>();
  perf::Selection& selection = request->selection;
  CLI::App& tune =
      *program.add_subcommand("tune", "Calibrate the planner to this GPU, or search launch shapes for some problems");
  tune.callback([request] { run_tune(*request); });
  add_list(tune, "--sizes", selection.sizes, "Such as 1000,512x512 (2^8..2^24; 2^10..2^20 for real transforms)");
  add_list(tune, "--op", selection.ops, "c2c, r2c, c2r (all; c2c if in place)");
  add_list(tune, "--precision", selection.precisions, "f32 (the default), f64");
  add_list(tune, "--placement", selection.placements, "out-of-place (the default), in-place");
  add_list(tune, "--regime", selection.regimes, "latency: one transform; streaming: 1 GiB of input (both); on-chip");
  tune.add_option("--batch", selection.batch, "Transforms in one call, in place of those two");
  add_list(tune, "--twiddles", selection.twiddles, "Twiddle sources: each gets its own shapes, and they then race");
  add_readings(tune, *request, tune.add_option("--record", request->record, "Save that race as a benchmark record"));
  CLI::Option* plans = tune.add_option("PLANS", request->plans, "Tune the plans that 'texfft run --record' wrote here");
  for (const char* flag :
       {"--sizes", "--op", "--precision", "--placement", "--regime", "--batch", "--twiddles", "--record"})
    plans->excludes(flag);
  add_limits(tune);
  add_samples(tune, request->samples, "Of each method");
  tune.add_option("--device", request->device, "auto, or a GPU's number")->capture_default_str();
  tune.add_option("-o,--output", request->output, "A file for --tuning, in place of the GPU's saved one");
}

}  // namespace

void add_bench_commands(CLI::App& program) {
  CLI::App* bench = program.add_subcommand("bench", "Time texfft beside cuFFT")->require_subcommand(1);
  add_suite(*bench, "fft", "Complex transforms of powers of two");
  add_suite(*bench, "batches", "The same, in batches from 128 KiB to 256 MiB");
  add_suite(*bench, "shapes", "Real, 2D and 3D transforms, and other lengths");
  add_suite(*bench, "smooth", "Lengths with small prime factors, from audio, images and simulation");
  add_suite(*bench, "random", "200 such problems, drawn by --seed");
  add_suite(*bench, "primes", "Lengths with large prime factors");
  add_suite(*bench, "any", "60 problems with any extents, along fast or slow axes, drawn by --seed");
  add_suite(*bench, "conv", "Convolutions of signals and images");
  add_suite(*bench, "lut", "Every twiddle source, in the same kernels");
  add_suite(*bench, "ladder", "Three radix-2 kernels, each with 1D and 2D textures");
  add_study(*bench);
  add_ranks(*bench);
  add_plans(*bench);
  add_tune(program);

  const auto paths = std::make_shared<std::array<std::string, 2>>();
  CLI::App* compare = program.add_subcommand("compare", "Show what changed between two benchmark records");
  compare->add_option("A", paths->front(), "The earlier record")->required();
  compare->add_option("B", paths->back(), "The later record")->required();
  compare->callback([paths] { std::cout << perf::compare(paths->front(), paths->back()); });
}

}  // namespace texfft::cli
