#pragma once

#include <texfft/multigpu/mpi/ranks.hpp>
#include <texfft/perf/record/json.hpp>
#include <texfft/perf/scaling/stage_model.hpp>
#include <texfft/perf/scaling/workloads.hpp>

/// `texfft bench ranks`. Every transform is forward, complex and in single precision. A sample is the longest time that
/// any rank takes, by its host's clock, from a common start until its share of the output is complete.
namespace texfft::perf {

/// What the model is fed. Each is measured on one or two ranks, while the others sleep.
struct RankRates {
  double batch_gbs = 0;
  StageRates slabs;
  StageRates long_axis;
};

/// Collective. Rank 0 gets the lists of a record, which docs/scaling.md describes. The device in `options` is resolved.
/// A row that fails stays, with its status.
Json run_rank_study(const detail::multi::Ranks& ranks, RankRequest request, const Options& options);

/// Collective, for two ranks or more. Only rank 0 gets the rates.
RankRates measure_rates(const detail::multi::Ranks& ranks, const RankRequest& request, const Options& options);

}  // namespace texfft::perf
