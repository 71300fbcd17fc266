#pragma once

// The schedule in which a block takes the segments of a channel in turn, and keeps the filter's spectrum and the sum
// for its gradient on chip: see SegmentsInTurn in fft/device/conv/causal_policies.cuh.
//
// A segment that fits a block needs that one launch. A longer one is a matrix, whose rows those blocks take:
//
//     columns of the filter    -> Slot::spectrum -+                +-> Slot::spectrum -> columns -> filter's gradient
//     columns of the signal    -> Slot::spectra  -+- rows in turn -+
//     columns of the gradient  -> Slot::scratch  -+                +-> Slot::scratch  -> columns -> signal's gradient
//
// Where the channels are too few to fill the chip, each is cut into slices. Their sums wait in Slot::staging for one
// more launch, which adds them.

#include <texfft/core/expected.hpp>
#include <texfft/fft/planner/conv/causal.hpp>

namespace texfft::detail {

/// A launch of one pass for each digit of a segment, its rows last.
Method in_turn_by_rule(const CausalProblem& problem, const Segments& segments, const Target& target);

Expected<CausalSchedule> plan_in_turn(const CausalProblem& problem, const Segments& segments, const Method& method,
                                      const Target& target);

}  // namespace texfft::detail
