#pragma once

// The methods that `texfft tune` tries. Listing them needs no GPU.

#include <texfft/fft/planner/methods/launch_space.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/perf/suites/suites.hpp>

namespace texfft::perf {

using detail::kKnobs;
using detail::Knob;

/// For one knob of one case.
inline constexpr std::size_t kMostCandidates = 10;

/// The cases of a selection, whose empty lists stand for the usual sizes, all three kinds of transform, fp32, out of
/// place, and both one transform and 1 GiB. Throws InvalidArgument for a case that cannot be tuned.
std::vector<Case> tuning_cases(const Selection& selection);

/// The selection's sources, with their ranges written out. Throws InvalidArgument for one that cannot be found, or for
/// two that a tuning file could not tell apart.
std::vector<std::string> tuning_sources(const Selection& selection);

/// The ways to run one case on one kind of GPU.
class Candidates {
 public:
  /// `twiddles` names a source, which may need Bluestein's algorithm; empty for the default.
  Candidates(const Case& subject, const detail::Limits& limits, const std::string& twiddles = "");

  /// Of the case's entries in a tuning file: "f32 complex rows 16".
  [[nodiscard]] std::string signature() const;
  /// What an entry's `from_bits` is compared with.
  [[nodiscard]] int bits() const;
  /// Whether the data outgrows L2.
  [[nodiscard]] bool streams() const { return detail::Rules{target_, detail::points_of(step_)}.streams(); }

  /// What the planner picks without a tuning file. Throws Unsupported if nothing fits.
  [[nodiscard]] detail::Method usual() const;

  /// `method` itself, then others that differ from it in `knob`. All fit the GPU, and no two launch alike.
  [[nodiscard]] std::vector<detail::Method> around(const detail::Method& method, Knob knob) const;

 private:
  [[nodiscard]] detail::StepRange steps() const { return {&step_, 1}; }

  detail::Target target_;
  detail::Step step_;
  bool one_pass_;  ///< as the on-chip regime needs
};

}  // namespace texfft::perf
