#include <unistd.h>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/fft/planner/passes/tuning.hpp>
#include <texfft/lut/catalogue.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/record/names.hpp>
#include <texfft/perf/suites/suites.hpp>

namespace texfft::perf {
namespace {

/// The CPU engine gets about this much input. Beside a GPU it sits out a case of which one array is twice as large.
constexpr Index kCpuBytes = Index{32} << 20;
constexpr Index kQuickCpuBytes = Index{8} << 20;

/// With more taps the direct sum is far behind, and only makes the sweep long.
constexpr Index kMostDirectTaps = 1025;

bool among(const Case& subject, std::string_view sizes) {
  return std::ranges::count(parse_shapes(sizes), subject.shape) > 0;
}

void append(std::vector<Entry>& entries, const std::vector<Entry>& more) {
  entries.insert(entries.end(), more.begin(), more.end());
}

/// Fewer arrays, or a shorter signal, or fewer rows of an image.
Case cut_for_cpu(Case subject, Index bytes) {
  const Index excess = std::max<Index>(1, static_cast<Index>(input_of(subject).bytes()) / bytes);
  if (is_convolution(subject.op)) {
    subject.shape[0] = std::max(subject.shape[0] / excess, std::min(subject.shape[0], 8 * subject.filter[0]));
  } else {
    subject.batch = std::max<Index>(1, subject.batch / excess);
  }
  return subject;
}

/// At its own smooth lengths the study compares tables, and so leaves out what would run another algorithm.
std::vector<std::string> study_sources(const Case& subject, const Selection& selection) {
  std::vector<std::string> names = detail::source_names();
  if (selection.sizes.empty() && !detail::is_power_of_two(subject.shape[0])) {
    std::erase_if(names, [](const std::string& name) { return !detail::find_source(name).only_binary.empty(); });
  }
  return names;
}

/// Whether this is the study's own case that it looks at most closely.
bool is_typical(Suite suite, const Case& subject, const Selection& selection) {
  return suite == Suite::lut && selection.sizes.empty() && subject.precision == Precision::f32 &&
         subject.regime == Regime::on_chip && among(subject, "2^12");
}

/// The sources whose tables have a size, at the sizes other than their default.
std::vector<Entry> sized_entries(const Case& subject, const Selection& selection) {
  std::vector<Entry> entries;
  for (const std::string& twiddles :
       expand_sources({"texture-interpolated:64..512", "texture-interpolated:2048..65536", "coarse-fine:2..16"})) {
    entries.push_back(
        texfft_entry(subject, {.twiddles = twiddles, .fetch = Fetch::per_stage, .tuning = selection.tuning}));
    entries.back().label.variant = kSized;
  }
  return entries;
}

std::vector<std::string> sources_for(Suite suite, const Case& subject, const Selection& selection) {
  if (!selection.twiddles.empty()) return expand_sources(selection.twiddles);
  if (suite == Suite::lut) return study_sources(subject, selection);
  if (suite == Suite::ladder) return {Options().twiddles, "texture2d", "texture1d-strided"};
  return {Options().twiddles};
}

std::vector<Entry> library_entries(Suite suite, const Case& subject, const Selection& selection) {
  std::vector<Fetch> fetches = selection.fetches;
  if (fetches.empty())
    fetches = suite == Suite::lut ? std::vector{Fetch::each, Fetch::per_stage} : std::vector{Fetch::automatic};
  std::vector<Entry> entries;
  for (const std::string& twiddles : sources_for(suite, subject, selection)) {
    for (const Fetch fetch : fetches) {
      entries.push_back(texfft_entry(subject, {.twiddles = twiddles, .fetch = fetch, .tuning = selection.tuning}));
      // Metering every entry would take the study ten minutes.
      entries.back().metered = fetch == Fetch::per_stage && is_typical(suite, subject, selection);
    }
  }
  if (suite == Suite::lut) {  // the first entry against itself shows the noise
    Entry control = entries.front();
    control.label.variant = kControl;
    entries.push_back(control);
    if (selection.twiddles.empty() && selection.fetches.empty() && is_typical(suite, subject, selection)) {
      append(entries, sized_entries(subject, selection));
    }
  }
  return entries;
}

/// The cases that are there to find where the direct sum falls behind.
bool finds_break_even(Suite suite, const Case& subject, const Selection& selection) {
  if (suite != Suite::conv || !selection.sizes.empty()) return false;
  return subject.shape.size() == 1 ? subject.filter[0] < 65 : among(subject, "4096x4096") && subject.filter[0] < 15;
}

/// The first entry of each contender, whose entries lie together.
std::vector<Entry> first_of_each(std::vector<Entry> entries) {
  const auto others = std::ranges::unique(entries, {}, [](const Entry& entry) { return entry.label.contender; });
  entries.erase(others.begin(), others.end());
  return entries;
}

std::vector<Entry> gpu_entries(Suite suite, const Case& subject, const Selection& selection) {
  std::vector<Entry> entries = library_entries(suite, subject, selection);
  if (subject.regime != Regime::on_chip) {
    if (suite == Suite::ladder) {
      for (const std::string& twiddles : sources_for(suite, subject, selection))
        append(entries, ladder_entries(subject, twiddles));
    }
    if (suite == Suite::conv && subject.shape.size() <= 2 && product(subject.filter) <= kMostDirectTaps)
      entries.push_back(direct_entry(subject));
    const std::vector<Entry> cufft = cufft_entries(subject);
    append(entries, finds_break_even(suite, subject, selection) ? first_of_each(cufft) : cufft);
    if (!selection.vkfft.empty()) append(entries, vkfft_entries(subject, selection.vkfft));
  }
  append(entries, copy_entries(subject));
  return entries;
}

/// The CPU engine would be measured as ever, under the name of what was asked for.
void refuse_gpu_choices(const Selection& selection) {
  const auto refuse = [](std::string_view what) {
    throw InvalidArgument(detail::concat("choosing ", what, " needs a GPU, and this run has only the CPU"));
  };
  if (!selection.twiddles.empty()) refuse("a twiddle source");
  if (!selection.fetches.empty()) refuse("a fetch mode");
  if (!selection.tuning.empty()) refuse("a tuning file");
  if (!selection.vkfft.empty()) refuse("VkFFT as a rival");
}

Contest contest_of(Suite suite, const Case& subject, const Selection& selection, Device device) {
  const Case smaller = cut_for_cpu(subject, selection.quick ? kQuickCpuBytes : kCpuBytes);
  if (!device.is_gpu()) {
    if (suite == Suite::lut || suite == Suite::ladder || subject.regime == Regime::on_chip) {
      throw InvalidArgument(
          "the lut and ladder suites and the on-chip regime need a GPU, and this run has only the CPU");
    }
    const Case& own = selection.batch ? subject : smaller;
    return {own, {cpu_entry(own)}};
  }
  Contest contest{subject, gpu_entries(suite, subject, selection)};
  const bool with_cpu = suite == Suite::fft || suite == Suite::shapes || suite == Suite::conv;
  if (with_cpu && subject.regime != Regime::on_chip && subject.placement == Placement::out_of_place &&
      input_of(smaller).bytes() <= 2 * kCpuBytes) {
    contest.entries.push_back(cpu_entry(smaller));
  }
  return contest;
}

}  // namespace

void check_memory(const Case& subject, Device device) {
  const auto needed = static_cast<Index>(input_of(subject).bytes() + output_of(subject).bytes());
  const Index memory = device.is_gpu() ? detail::limits_of(device.ordinal()).memory_bytes
                                       : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (needed <= memory) return;
  throw InvalidArgument(detail::concat(describe(subject), ": input and output take ", needed, " bytes, and ",
                                       device.name(), " has ", memory));
}

std::vector<Contest> contests_of(Suite suite, const Selection& selection, Device device) {
  // A bad name or file is one error now, and not a failed row in every case.
  for (const std::string& twiddles : expand_sources(selection.twiddles)) detail::find_source(twiddles);
  if (!selection.tuning.empty()) detail::read_tuning(selection.tuning);
  if (!device.is_gpu()) refuse_gpu_choices(selection);
  std::vector<Contest> contests;
  for (const Case& subject : cases_of(suite, selection)) {
    contests.push_back(contest_of(suite, subject, selection, device));
    check_memory(contests.back().subject, device);
  }
  return contests;
}

}  // namespace texfft::perf
