#pragma once

#include <texfft/core/expected.hpp>
#include <texfft/fft/planner/passes/schedule.hpp>
#include <texfft/fft/planner/passes/target.hpp>
#include <texfft/fft/planner/passes/unit.hpp>

namespace texfft::detail {

/// Cuts a chain into the launches that `method` names, and finds room for what passes between them.
Expected<Schedule> assemble(const Chain& chain, const Method& method, const Target& target);

// Its two parts, for a search that tries many methods for one launch. Each reserves workspace in `schedule`.

/// The passes of each launch.
std::vector<std::vector<Pass>> cut(const Chain& chain, const Method& method, const Target& target, Schedule& schedule);

Expected<Launch> launch_of(const Unit& unit, const LaunchMethod& method, const Target& target, Schedule& schedule);

}  // namespace texfft::detail
