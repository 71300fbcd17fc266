#pragma once

// From passes to the tiles that blocks run.

#include <span>

#include <texfft/core/expected.hpp>
#include <texfft/fft/planner/passes/schedule.hpp>
#include <texfft/fft/planner/passes/target.hpp>
#include <texfft/fft/planner/passes/unit.hpp>

namespace texfft::detail {

/// The digits that vary within a block or a cluster: those that the passes transform, and for several passes over
/// columns a strip of them, so that loads and stores fill cache lines.
Digits own_digits(const Unit& unit, std::span<const Pass> passes);

/// The tile that a launch by `launch` gives a pass, with its threads along its lines.
Expected<TileShape> tile_of(const PassMethod& pass, const LaunchMethod& launch, bool real, Index point_bytes);

/// `passes` lie within `unit`, and `method` is their leg of `launch`.
Expected<Leg> tile_leg(const Unit& unit, std::span<const Pass> passes, const LegMethod& method,
                       const LaunchMethod& launch, const Target& target);

/// The shared memory through which a leg's threads trade points.
Index exchange_bytes(const Leg& leg);

/// A tile with only its lines and its runs, which include those of radix 1.
TileShape runs_of(const PassMethod& pass, bool real);

}  // namespace texfft::detail
