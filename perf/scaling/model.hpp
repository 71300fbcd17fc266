#pragma once

#include <optional>
#include <string>
#include <vector>

#include <texfft/perf/scaling/study.hpp>

namespace texfft::perf {

/// The time of a call on p GPUs, for `bytes` of input:
///
///     resident        bytes / (p kernel)
///     from one GPU    the larger of that and bytes (p - 1) / (p link): all other shares cross its one link
///     from the host   the larger of that and bytes / (p link): each GPU has its own link, and the host keeps up
///
/// plus the cost of starting the work. One transform on several GPUs takes what `modelled_ms` finds from its stages.
struct ScalingModel {
  Site site = Site::resident;
  std::string link;
  bool link_stated = false;  ///< by its maker, and not measured
  double link_gbs = 0;       ///< in each direction, while both run
  double kernel_gbs = 0;
  double call_ms = 0;
  /// One thread starts the GPUs one after another, and ranks start them together.
  bool ranks = false;
  /// For one transform. The link and the driver are those above.
  StageRates stages;

  /// `chunks` is as a MultiPlan's.
  [[nodiscard]] double ms(double bytes, int gpus, int chunks = 0) const;

  /// The input from which `gpus` are faster than one; for one transform, a power of two. None if they never are.
  [[nodiscard]] std::optional<double> break_even_bytes(int gpus) const;

  [[nodiscard]] double ms_per_byte(int gpus) const;
  [[nodiscard]] double start_ms(int gpus) const { return call_ms * (ranks ? 1 : gpus); }
};

/// A model, and the single GPU's row that gave its kernel's rate.
struct FedModel {
  ScalingModel model;
  const ScalingRow* plan;
};

/// For each site, on the links that were measured and on NVLink and InfiniBand as stated.
std::vector<FedModel> models_of(const Study& study);

}  // namespace texfft::perf
