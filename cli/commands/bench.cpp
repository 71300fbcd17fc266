#include <texfft/cli/commands/bench.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/io/output_file.hpp>
#include <texfft/cli/ranks/launcher.hpp>
#include <texfft/core/text_file.hpp>
#include <texfft/fft/runtime/saved_tuning.hpp>
#include <texfft/perf/harness/run_info.hpp>
#include <texfft/perf/harness/sweep.hpp>
#include <texfft/perf/record/record.hpp>
#include <texfft/perf/record/table.hpp>
#include <texfft/perf/suites/plans.hpp>
#include <texfft/perf/tune/calibration.hpp>
#include <texfft/perf/tune/findings.hpp>

namespace texfft::cli {
namespace {

namespace fs = std::filesystem;
using detail::concat;

/// Drawn on standard error if that is a terminal, and wiped when the sweep that holds it ends.
class ProgressBar {
 public:
  ~ProgressBar() { draw(""); }

  void operator()(double fraction, const std::string& activity) const {
    constexpr std::size_t kWidth = 24;
    const auto filled = static_cast<std::size_t>(fraction * kWidth);
    draw(concat("[", std::string(filled, '#'), std::string(kWidth - filled, '.'), "] ", std::setw(3),
                static_cast<int>(100 * fraction), "% ", activity.substr(0, 47)));
  }

 private:
  void draw(const std::string& line) const {
    if (terminal_) std::cerr << "\r" + line + "\033[K" << std::flush;
  }

  bool terminal_ = isatty(STDERR_FILENO) != 0;
};

perf::Sweep sweep_for(const BenchRequest& request, Device device) {
  return {.device = device, .samples = request.samples, .on_progress = ProgressBar()};
}

/// A record and its file, which holds every finished case at every moment. Without a path there is no file.
struct RecordFile {
  perf::Record record;
  fs::path path;

  void save() const {
    if (!path.empty()) save_text(path, perf::to_json(record));
  }

  std::vector<perf::Row> measure(const std::vector<perf::Contest>& contests, perf::Sweep sweep, bool energy) {
    sweep.meter_all = energy;
    sweep.on_rows = [&](const std::vector<perf::Row>& rows) {
      std::ranges::transform(rows, std::back_inserter(record.lists["rows"]), perf::row_json);
      save();
    };
    std::vector<perf::Row> all = perf::run_sweep(contests, sweep);
    record.run["complete"] = true;
    save();
    return all;
  }

  /// Saves it for the last time, and throws if any row is wrong or failed. Only a `whole` run that has ended replaces
  /// a published record.
  void conclude(bool whole = false) {
    const fs::path part = path;
    if (whole) path = fs::path("results") / perf::gpu_slug(record.run["gpu"]) / (record.suite + ".json");
    save();
    if (whole) fs::remove(part);
    if (!path.empty()) std::cout << "Wrote " << path.string() << ".\n";
    std::cout << std::flush;
    perf::refuse_bad(record);
  }
};

/// An empty record, after a line on where it will be measured.
RecordFile announced(const std::string& suite, const std::string& output, const Engine& engine, std::uint64_t seed) {
  const Device device = engine.options.device;
  if (const char* model = std::getenv("TEXFFT_LIMITS"); !device.is_gpu() && model != nullptr && *model != '\0')
    throw InvalidArgument("another GPU's limits need a GPU, and this run has only the CPU");
  const perf::Json run = perf::describe_run(device, command_words(), seed);
  if (device.is_gpu()) {
    std::cout << "Measuring on " << describe(engine) << ", beside cuFFT " << run.value("cufft", "") << ".\n";
  } else {
    std::cout << "Using no GPU: measuring only the CPU engine, on " << run["cores"] << " cores.\n";
  }
  std::cout << std::flush;
  return {{suite, run}, output.empty() ? concat("bench-", suite, ".json") : output};
}

/// Adds the counters that were asked for to a finished record, and prints them and the energy.
void show_readings(perf::Record& record, std::vector<perf::Row> rows, const std::vector<perf::Contest>& contests,
                   const BenchRequest& request, Device device) {
  const std::string missing = request.counters ? add_counters(rows, contests, sweep_for(request, device)) : "";
  std::ranges::transform(rows, record.lists["rows"].begin(), perf::row_json);
  std::cout << perf::counters_table(rows) << perf::energy_table(rows);
  if (!missing.empty()) {
    record.run["no_counters"] = missing;
    std::cout << "The times stand, but counters are missing: " << missing << ".\n";
  }
  if (request.energy && perf::energy_table(rows).empty()) {
    std::cout << "No energy was measured: that needs NVML's energy counter, and a case that keeps its input.\n";
  }
}

/// Where `texfft tune` writes: the file of `-o`, which it replaces, or else the GPU's saved one, which it adds to. A
/// place that cannot be written is refused before anything is measured.
class TuningFile {
 public:
  TuningFile(const std::string& output, const detail::Limits& limits)
      : saved_(output.empty()), file_(saved_ ? saved_path(limits) : output) {}

  void save(const std::string& text) {
    const std::string earlier = saved_ && fs::exists(file_.path()) ? detail::read_text_file(file_.path()) : "";
    file_.write([&](std::ostream& stream) { stream << perf::merged(earlier, text); });
    file_.commit();
    std::cout << "Wrote " << file_.path() << (saved_ ? ", which programs read as they start.\n" : ".\n") << std::flush;
  }

 private:
  static std::string saved_path(const detail::Limits& limits) {
    const fs::path path = detail::saved_tuning_path(limits);
    if (path.empty()) throw InvalidArgument("there is no folder to save in: set TEXFFT_TUNING_DIR, or give -o");
    detail::saved_tuning(limits);  // throws if it is damaged
    fs::create_directories(path.parent_path());
    return path;
  }

  bool saved_;
  OutputFile file_;
};

void calibrate(const BenchRequest& request, Device device, TuningFile& file) {
  std::cout << "Calibrating the cost model to " << device.name() << ", for about a minute.\n" << std::flush;
  const perf::Calibration found = perf::calibrate(sweep_for(request, device));
  std::cout << found.report << perf::faults_text(found.faults);
  file.save(perf::heading(detail::limits_of(device.ordinal()), found.slowness));
  if (!found.faults.empty()) throw Error(concat(found.faults.size(), " methods were wrong or failed"));
}

/// Every source by its default method and by its best, side by side.
void race_sources(const std::vector<perf::Finding>& findings, const BenchRequest& request, Device device,
                  const perf::Json& run) {
  const auto contests = perf::tuned_contests(findings, detail::limits_of(device.ordinal()));
  perf::Sweep sweep = sweep_for(request, device);
  sweep.reference = perf::plan_in_double;
  sweep.reference_name = "texfft-f64";
  RecordFile file = {{"tune", run}, request.record};
  const auto rows = file.measure(contests, std::move(sweep), request.energy);
  std::cout << "\n" << perf::race_table(rows);
  show_readings(file.record, rows, contests, request, device);
  file.conclude();
}

}  // namespace

std::vector<std::string> command_words() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

void run_bench(const BenchRequest& request) {
  require_one_rank("a benchmark");
  const Device device = options_from({request.device}).device;
  const perf::Selection& selection = request.selection;
  const auto suite = perf::parse_word<perf::Suite>(request.suite);
  const auto contests = perf::contests_of(suite, selection, device);
  if (!device.is_gpu() && (request.counters || request.energy)) {
    throw InvalidArgument(
        concat(request.counters ? "--counters" : "--energy", " needs a GPU, and this run has only the CPU"));
  }
  RecordFile file = announced(request.suite, request.output, {{device}}, selection.seed);
  const auto rows = file.measure(contests, sweep_for(request, device), request.energy);
  std::cout << perf::results_table(rows);
  if (is_drawn(suite) || suite == perf::Suite::smooth || suite == perf::Suite::primes) {
    std::cout << perf::ratio_summary(rows);
  }
  show_readings(file.record, rows, contests, request, device);
  file.conclude(request.output.empty() && device.is_gpu() && perf::is_whole(suite, selection));
}

void run_plans(const BenchRequest& request) {
  require_one_rank("a benchmark");
  const Device device = options_from({request.device}).device;
  const auto plans = perf::read_plans(request.plans);
  std::error_code missing;
  if (fs::equivalent(request.plans, request.output, missing))
    throw InvalidArgument(concat("the record would replace ", request.plans));
  const auto contests = perf::contests_of(plans, device);
  RecordFile file = announced("plans", request.output, {{device}}, request.selection.seed);
  const auto rows = file.measure(contests, sweep_for(request, device), false);
  std::cout << perf::results_table(rows) << perf::savings_table(plans, rows);
  file.conclude();
}

void run_tune(const BenchRequest& request) {
  require_one_rank("tuning");
  const std::vector<perf::Case> cases = perf::tuning_cases(request.selection);
  const std::vector<std::string> sources = perf::tuning_sources(request.selection);
  const auto plans = request.plans.empty() ? std::vector<perf::RecordedPlan>() : perf::read_plans(request.plans);
  // What a study of twiddle sources finds is no reason to change every program's plans.
  const bool studies = !sources.empty() || !request.record.empty() ||
                       std::ranges::count(request.selection.regimes, perf::Regime::on_chip) > 0;
  const std::string output = request.output.empty() && studies ? "texfft.tuning" : request.output;
  const auto is_output = [&](const std::string& path) {
    const auto place = [](const std::string& name) { return fs::weakly_canonical(fs::current_path() / name); };
    return !path.empty() && place(path) == place(output);
  };
  if (is_output(request.record)) throw InvalidArgument(concat("the record would replace ", output));
  if (is_output(request.plans)) throw InvalidArgument(concat("the tuning file would replace ", request.plans));
  const Device device = options_from({request.device}).device;
  if (!device.is_gpu()) throw InvalidArgument("tuning needs a GPU, and this run has only the CPU");
  const detail::Limits& limits = detail::limits_of(device.ordinal());
  TuningFile file(output, limits);
  if (request.selection == perf::Selection{} && plans.empty() && !studies) return calibrate(request, device, file);

  const perf::Json run =
      request.record.empty() ? perf::Json() : perf::describe_run(device, command_words(), request.selection.seed);
  const std::string subject =
      plans.empty() ? concat(cases.size(), " cases")
                    : concat(std::min(plans.size(), perf::kMostTunedPlans), " of ", plans.size(), " plans");
  std::cout << "Tuning " << subject << " on " << device.name() << ".\n" << std::flush;
  const auto starts = plans.empty() ? perf::starts_of(cases, limits, sources) : perf::starts_of(plans, limits);
  const auto findings = perf::search(starts, sweep_for(request, device));
  std::cout << perf::findings_table(findings) << std::flush;
  if (std::ranges::none_of(findings, &perf::Finding::measured)) throw Error("no case could be measured");
  file.save(perf::tuning_text(findings, limits));

  if (sources.size() > 1 || !request.record.empty()) race_sources(findings, request, device, run);

  const auto is_fault = [&](const perf::Row& row) {
    return sources.empty() || row.status != perf::Status::unsupported;
  };
  const auto faulty =
      std::ranges::count_if(findings, [&](const auto& one) { return std::ranges::any_of(one.faults, is_fault); });
  if (faulty > 0) throw Error(concat("in ", faulty, " of ", findings.size(), " cases a method was wrong or failed"));
}

void run_study(const StudyFlags& flags) {
  require_one_rank("a benchmark");
  const Engine engine = engine_from({flags.device});
  if (!engine.options.device.is_gpu()) throw InvalidArgument("the study needs a GPU");
  perf::StudyRequest request = flags.request;
  request.gpus = engine.gpus.empty() ? std::vector{engine.options.device.ordinal()} : engine.gpus;
  RecordFile file = announced("multigpu", flags.output, engine, 1);
  const perf::Study study = perf::run_study(request, [&](const perf::Study& so_far) {
    file.record.lists.update(lists_of(so_far));
    file.save();
  });
  file.record.run["complete"] = true;
  std::cout << perf::study_text(study);
  file.conclude(flags.request == perf::StudyRequest{} && flags.device == "all" && flags.output.empty());
}

}  // namespace texfft::cli
