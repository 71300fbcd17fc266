#pragma once

#include <texfft/fft/planner/passes/schedule.hpp>
#include <texfft/fft/planner/passes/step_passes.hpp>
#include <texfft/fft/planner/passes/target.hpp>

namespace texfft::detail {

/// Chooses the launches for a problem. It is a pure function, and needs no GPU.
Schedule plan_transform(const Steps& steps, const Target& target);

/// The launches of `steps` by one method.
Expected<Schedule> schedule_by(StepRange steps, const Method& method, const Target& target);

/// The launches of `steps` by the planner's own choice of method: a tuned one if there is any, and else the rules' for
/// powers of two, or the cheapest in the cost model for other lengths.
Expected<Schedule> schedule_of(StepRange steps, const Target& target);

/// What the launches were made by.
Method method_of(const Schedule& schedule);

}  // namespace texfft::detail
