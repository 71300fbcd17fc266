#include <texfft/perf/tune/findings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/fft/planner/methods/source_tuning.hpp>
#include <texfft/perf/record/names.hpp>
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
  return finding.improved() ? fmt::format("{}; the default took {:#.4g}", time, finding.usual_ms)
                            : time + "; the default";
}

/// The entries of one signature. As an entry holds for all larger problems, and also for similar signatures that have
/// none, the defaults between and beside the faster methods must be spelt out.
std::string entries_text(const std::vector<Anchor>& anchors, const detail::Limits& limits) {
  Case subject = anchors.front().finding->subject;
  const std::string& twiddles = anchors.front().finding->twiddles;
  const int last_bits = std::max(std::ranges::max(anchors, {}, &Anchor::bits).bits, detail::ceil_log2(limits.l2_bytes));
  std::string text;
  std::string previous;
  for (subject.batch = 1; Candidates(subject, limits, twiddles).bits() <= last_bits; subject.batch *= 2) {
    const Candidates here(subject, limits, twiddles);
    const Anchor* anchor = speaker(anchors, here.bits(), here.streams());
    const Finding* finding = anchor != nullptr ? anchor->finding : nullptr;
    const std::string method = to_text(finding != nullptr && finding->improved() ? finding->best : here.usual());
    const std::string comment =
        finding != nullptr && method == to_text(finding->best) ? measurement(*finding) : "the default";
    const std::string line = fmt::format("{:<44}  # {}\n", method, comment);
    if (line != std::exchange(previous, line))
      text += fmt::format("{:<20} | {:>2} | {}", anchors.front().signature, here.bits(), line);
  }
  return text;
}

}  // namespace

std::string findings_table(const std::vector<Finding>& findings) {
  std::vector<Cells> lines;
  std::string faults;
  for (const Finding& finding : findings) {
    for (const Row& row : finding.faults) {
      faults += fmt::format("{}: {}, {}{}: {}\n", word_for(row.status), describe(row.subject),
                            finding.twiddles.empty() ? "" : finding.twiddles + ", ", row.label.variant, row.reason);
    }
    if (!finding.measured()) continue;
    lines.push_back({describe(finding.subject), finding.twiddles, to_text(finding.best),
                     fmt::format("{:#.4g}", finding.usual_ms), fmt::format("{:#.4g}", finding.best_ms),
                     finding.improved() ? fmt::format("{:.2f}x", finding.usual_ms / finding.best_ms) : "none"});
  }
  return lay_out({"case", "source", "best method", "default ms", "best ms", "gain"}, lines, 3) + faults;
}

std::string tuning_text(const std::vector<Finding>& findings, const detail::Limits& limits) {
  std::vector<std::vector<Anchor>> groups;
  for (const Finding& finding : findings) {
    if (!finding.measured()) continue;
    const Candidates candidates = finding.candidates(limits);
    const std::string tag = finding.twiddles.empty() ? "" : " " + detail::tag_of_source(finding.twiddles);
    const Anchor anchor{&finding, candidates.signature() + tag, candidates.bits(), candidates.streams()};
    const auto group = std::ranges::find(groups, anchor.signature, [](const auto& of) { return of[0].signature; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(anchor);
  }
  std::string text =
      fmt::format("# {}\n# Launch shapes from `texfft tune`: signature | from_bits | method\n", limits.name);
  for (std::vector<Anchor>& anchors : groups) {
    // No program runs on chip, so that regime speaks only where no other does.
    const auto on_chip = [](const Anchor& anchor) { return anchor.finding->subject.regime == Regime::on_chip; };
    std::ranges::stable_partition(anchors, std::not_fn(on_chip));
    text += "\n" + entries_text(anchors, limits);
  }
  return text;
}

}  // namespace texfft::perf
