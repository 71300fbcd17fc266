#pragma once

// Overlap-save as chains of passes over a dense array of tiles, whatever policies read and write them.

#include <texfft/fft/planner/conv/tiles.hpp>
#include <texfft/fft/planner/passes/schedule.hpp>

namespace texfft::detail {

/// What a convolution puts around the transforms of its tiles. The way back leaves the conjugate of the result.
struct TilePolicies {
  using Actions = std::vector<decltype(Policy::action)>;

  Index spectra = 1;  ///< how many filters there are in all
  Foreign load;
  Actions after_load;
  Foreign multiply;
  Actions before_store;
  Foreign store;
  Foreign load_filter;
  Actions after_filter_load;
  Actions before_filter_store;
  std::vector<TableUse> tables;
};

struct RoundTrip {
  /// From the signal to the output, reading `Slot::spectrum`.
  Schedule convolve;
  /// From the filters, each a single tile, to `Slot::spectrum`.
  Schedule transform_filters;
};

/// By the first method that fits: one of `methods`, a tuned one, the cost model's, or the rule's. Throws Unsupported if
/// none does.
RoundTrip plan_round_trip(const Tiles& tiles, const TilePolicies& policies, std::vector<Method> methods,
                          const Target& target);

}  // namespace texfft::detail
