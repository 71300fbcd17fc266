#pragma once

#include <texfft/fft/graph/causal.hpp>
#include <texfft/fft/planner/conv/tiles.hpp>
#include <texfft/fft/planner/passes/chain.hpp>

namespace texfft::detail {

/// How the rows of a causal convolution are cut: see CausalArguments.
struct Segments {
  Index points = 0;  ///< complex points of each, which hold twice as many samples
  Index step = 0;
  Index lead = 0;  ///< samples that a segment shares with its neighbour
  Index per_row = 1;
  Index per_channel = 1;
  Index channels = 1;  ///< of a chunk

  /// As tiles of overlap-save.
  [[nodiscard]] Tiles tiles() const;
};

/// The tuning entries for the filter's length, as "causal tile 128".
std::vector<Method> tuned_tiles(const CausalProblem& problem, const Target& target);

/// The segments that cost least, for all channels in one chunk. Throws Unsupported if there are none.
Segments choose_segments(const CausalProblem& problem, const Target& target);

/// The longest line of which a block can keep the filter's spectrum and the sum beside its exchange.
Index longest_line(const Target& target);

/// The policy `name` of fft/device/conv/causal_policies.cuh.
Foreign causal_policy(std::string_view name, const CausalProblem& problem, const Segments& segments);
/// The one that loads or stores `array`.
Foreign transfer_of(CausalArray array, const CausalProblem& problem, const Segments& segments);

}  // namespace texfft::detail
