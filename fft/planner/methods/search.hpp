#pragma once

// The methods that are cheapest in the cost model.

#include <cmath>
#include <functional>

#include <texfft/fft/planner/methods/launch_space.hpp>
#include <texfft/fft/planner/passes/step_passes.hpp>

namespace texfft::detail {

/// How much of the layouts a search looks at. The margins are ratios to the best draft's time.
struct Effort {
  double cut_margin = HUGE_VAL;  ///< past it, no other split is drafted that is cut into launches and legs alike
  std::size_t refined = 6;       ///< drafts, at most
  double refining_margin = 1.4;
};

using PricedMethods = std::vector<Priced<Method>>;

/// The passes that a layout asks for.
using ChainMaker = std::function<Expected<Chain>(const Method&)>;

/// The best of each of the most promising `layouts`, cheapest first. See layouts.hpp.
PricedMethods best_layouts(const std::vector<Method>& layouts, const ChainMaker& make_chain, const Target& target,
                           const Effort& effort = {});

/// The same among the layouts of a transform.
PricedMethods best_layouts(StepRange steps, const Target& target, const Effort& effort = {});

/// Methods that differ from `method` in one knob of one launch, cheapest first. For the layout, `best_layouts`.
PricedMethods methods_around(StepRange steps, const Method& method, Knob knob, const Target& target);

/// The choice for `steps`. Batches fall into a few classes by their size, and all in a class get the same method, so
/// that a new batch seldom needs a new kernel. Choices are remembered.
Expected<Method> cheapest_method(StepRange steps, const Target& target);

}  // namespace texfft::detail
