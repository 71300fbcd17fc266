#include <texfft/perf/tune/findings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/source_tuning.hpp>
#include <texfft/fft/runtime/saved_tuning.hpp>
#include <texfft/perf/record/table.hpp>

namespace texfft::perf {
namespace {

/// A measured case, as an entry sees it.
struct Anchor {
  const Finding* finding;
  std::string signature;
  int bits;
  bool streams;
};

/// The nearest case that speaks for a problem of 2^`bits` points, or null. Problems that outgrow L2 are much alike, but
/// a smaller one speaks only for batches up to twice its own.
const Anchor* speaker(const std::vector<Anchor>& anchors, int bits, bool streams) {
  const Anchor* nearest = nullptr;
  for (const Anchor& anchor : anchors) {
    if (anchor.streams != streams || (!streams && bits != anchor.bits && bits != anchor.bits + 1)) continue;
    if (nearest == nullptr || std::abs(anchor.bits - bits) < std::abs(nearest->bits - bits)) nearest = &anchor;
  }
  return nearest;
}

std::string measurement(const Finding& finding) {
  const std::string time = fmt::format("{:#.4g} ms for a batch of {}{}", finding.best_ms, finding.subject.batch,
                                       finding.subject.regime == Regime::on_chip ? " on chip" : "");
  return finding.improved() ? fmt::format("{}; the default took {:#.4g}", time, finding.usual_ms) : time;
}

/// The entries of one signature. As an entry holds for all larger problems, and also for similar signatures that have
/// none, what lies between and beside the faster methods must be said too.
std::string entries_text(const std::vector<Anchor>& anchors, const detail::Limits& limits) {
  constexpr int kMostBits = 48;
  const Candidates candidates = anchors.front().finding->candidates(limits);
  std::string text;
  std::string previous;
  for (int bits = 0; bits <= kMostBits; ++bits) {
    const Anchor* anchor = speaker(anchors, bits, candidates.streams(bits));
    const Finding* finding = anchor != nullptr ? anchor->finding : nullptr;
    const detail::Method* method = finding != nullptr && finding->improved()
                                       ? &finding->best
                                       : find_method(candidates.saved(), candidates.signature(), Index{1} << bits);
    std::string line(method == nullptr || method->empty() ? detail::kDefaultMethod : to_text(*method));
    if (finding != nullptr) line = fmt::format("{:<44}  # {}", line, measurement(*finding));
    if (line != std::exchange(previous, line))
      text += fmt::format("{:<20} | {:>2} | {}\n", anchors.front().signature, bits, line);
  }
  return text;
}

}  // namespace

std::string findings_table(const std::vector<Finding>& findings) {
  std::vector<Cells> lines;
  std::string faults;
  for (const Finding& finding : findings) {
    faults += faults_text(finding.faults);
    if (!finding.measured()) continue;
    lines.push_back({describe(finding.subject), finding.twiddles, to_text(finding.best),
                     fmt::format("{:#.4g}", finding.usual_ms), fmt::format("{:#.4g}", finding.best_ms),
                     finding.improved() ? fmt::format("{:.2f}x", finding.usual_ms / finding.best_ms) : "none"});
  }
  return lay_out({"case", "source", "best method", "default ms", "best ms", "gain"}, lines, 3) + faults;
}

std::string heading(const detail::Limits& limits, const std::optional<detail::Slowness>& slowness) {
  return fmt::format("# {}\n# From `texfft tune`. An entry is: signature | from_bits | method\n{}", limits.name,
                     slowness ? to_text(*slowness) + "\n" : "");
}

std::string merged(const std::string& earlier, const std::string& later) {
  const detail::Tuning added = detail::parse_tuning(later);
  const std::vector<std::string_view> lines = detail::split(later, '\n');
  std::string kept;
  for (const std::string_view line : detail::split(earlier, '\n')) {
    const detail::Tuning own = detail::parse_tuning(std::string(line));
    const bool replaced = !own.entries.empty() && std::ranges::count(added.entries, own.entries[0].signature,
                                                                     &detail::TuningEntry::signature) > 0;
    if (!replaced && !own.slowness && std::ranges::count(lines, line) == 0) kept += detail::concat(line, "\n");
  }
  return kept.empty() ? later : later + "\n" + kept;
}

std::string tuning_text(const std::vector<Finding>& findings, const detail::Limits& limits) {
  std::vector<std::vector<Anchor>> groups;
  for (const Finding& finding : findings) {
    if (!finding.measured()) continue;
    const Candidates candidates = finding.candidates(limits);
    const std::string tag = finding.twiddles.empty() ? "" : " " + detail::tag_of_source(finding.twiddles);
    const Anchor anchor{&finding, candidates.signature() + tag, candidates.bits(),
                        candidates.streams(candidates.bits())};
    const auto group = std::ranges::find(groups, anchor.signature, [](const auto& of) { return of[0].signature; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(anchor);
  }
  std::string text = heading(limits, detail::saved_tuning(limits).slowness);
  for (std::vector<Anchor>& anchors : groups) {
    // No program runs on chip, so that regime speaks only where no other does.
    const auto on_chip = [](const Anchor& anchor) { return anchor.finding->subject.regime == Regime::on_chip; };
    std::ranges::stable_partition(anchors, std::not_fn(on_chip));
    text += "\n" + entries_text(anchors, limits);
  }
  return text;
}

}  // namespace texfft::perf
