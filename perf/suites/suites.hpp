#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <texfft/core/options.hpp>
#include <texfft/perf/harness/sweep.hpp>

namespace texfft::perf {

enum class Suite { fft, shapes, conv, lut, batches, smooth, random, primes, any, ladder };

constexpr auto words(Suite /*tag*/) {
  return std::array{"fft", "shapes", "conv", "lut", "batches", "smooth", "random", "primes", "any", "ladder"};
}

/// Whether a seed draws the suite's problems.
constexpr bool is_drawn(Suite suite) { return suite == Suite::random || suite == Suite::any; }

/// What to measure of a suite. An empty list leaves the choice to the suite.
///
/// Without `sizes`, the lists of operations, precisions, placements and regimes pick among the suite's own cases. With
/// `sizes`, every combination of them is a case.
struct Selection {
  std::vector<Shape> sizes;
  std::vector<Shape> filters;  ///< for the convolutions of `sizes`
  std::vector<Op> ops;
  std::vector<Precision> precisions;
  std::vector<Placement> placements;
  std::vector<Regime> regimes;
  std::vector<std::string> twiddles;
  std::vector<Fetch> fetches;
  std::string tuning;  ///< as in Options
  /// In place of as many arrays as make 1 GiB of input.
  std::optional<Index> batch;
  /// Of the input, and of a drawn suite's problems.
  std::uint64_t seed = 1;
  /// A few small cases in place of the suite's own.
  bool quick = false;
  bool interleaved = false;  ///< as in Case, for the cases of `sizes`
  std::string vkfft;         ///< the path of pyvkfft's CUDA library, if VkFFT is to run

  bool operator==(const Selection&) const = default;
};

/// Writes out each range. A built-in source's sizes double, as in `coarse-fine:2..64`, and a file's parameter counts
/// up, as in `mine.cuh:4..8`. Throws InvalidArgument for a range that is empty or gives over 64 sources.
std::vector<std::string> expand_sources(const std::vector<std::string>& names);

/// The cases of a selection. Throws InvalidArgument for one that is empty or makes no sense.
std::vector<Case> cases_of(Suite suite, const Selection& selection);

/// Whether the selection is the suite as it is published. Any seed of a drawn suite is, and VkFFT is optional.
bool is_whole(Suite suite, const Selection& selection);

/// Throws InvalidArgument if the input and the output alone outgrow the memory of `device`, which is resolved.
void check_memory(const Case& subject, Device device);

/// The cases of a selection with their contenders on `device`, which is resolved.
std::vector<Contest> contests_of(Suite suite, const Selection& selection, Device device);

}  // namespace texfft::perf
