#pragma once

#include <memory>
#include <string>
#include <vector>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/multigpu/sharded_array.hpp>

namespace texfft {

/// A convolution shared among GPUs: by rows or, where those are few or long, by stretches of the first convolved axis,
/// each read with its halo. Calls make the same promises as a MultiPlan's.
class MultiConvolver {
 public:
  /// `filter` may be on the host or on any GPU, and is not needed once this returns.
  MultiConvolver(const Convolution& convolution, InputPointer filter, const GpuList& gpus, const Options& options = {});

  /// Whole arrays, each in host memory (pinned or not) or on any GPU.
  void execute(InputPointer signal, OutputPointer output) const;
  /// Arrays that stay on the GPUs. Only halos pass between them.
  void execute(const ShardedArray& signal, const ShardedArray& output) const;
  /// The same, ordered on one stream for each shard. It only enqueues.
  void execute(const ShardedArray& signal, const ShardedArray& output, const std::vector<Stream>& streams) const;

  [[nodiscard]] ShardedArray make_input() const;
  [[nodiscard]] ShardedArray make_output() const;

  /// Each GPU's share and the route between each two, for people to read.
  [[nodiscard]] std::string describe() const;

 private:
  std::shared_ptr<detail::multi::TeamJob> job_;
};

}  // namespace texfft
