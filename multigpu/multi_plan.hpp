#pragma once

#include <memory>
#include <string>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/sharded_array.hpp>

namespace texfft {

/// A transform of dense arrays, shared among GPUs. The batch and any axes before the first transformed one make rows,
/// which are shared out. A single transform that neither pads nor cuts is shared by slabs, if it has two or more axes,
/// or one long complex axis whose length has two large factors. Any other single transform runs on the first GPU.
///
/// A call without streams waits for the default streams of the GPUs that hold its arrays or, for pinned and managed
/// arrays, of all GPUs in use. It returns when its output is complete. If a GPU fails, the others are drained, and the
/// DeviceError names it. Copies share the plan, and calls take turns.
class MultiPlan {
 public:
  /// The device and the workspace owner in `options` are ignored. `spectrum` and `chunks` matter only to slabs.
  /// Each stage is cut into `chunks` (1 to 64), so that one travels while the next is transformed; 0 chooses by size.
  MultiPlan(const Problem& problem, const GpuList& gpus, const Options& options = {},
            Spectrum spectrum = Spectrum::natural, int chunks = 0);

  /// Whole arrays, each in host memory (pinned or not) or on any GPU. Rows pass through the GPUs in chunks, so they
  /// need not fit there all at once.
  void forward(InputPointer input, OutputPointer output) const;
  void inverse(InputPointer input, OutputPointer output) const;

  /// Arrays that stay on the GPUs.
  void forward(const ShardedArray& input, const ShardedArray& output) const;
  void inverse(const ShardedArray& input, const ShardedArray& output) const;

  /// As those, but they only enqueue. `streams` has one stream for each shard, on its GPU. The call follows what each
  /// stream has so far, and what a stream gets next may use its shard of either array. The arrays must be made for the
  /// same GPUs and weights as the plan.
  void forward(const ShardedArray& input, const ShardedArray& output, const std::vector<Stream>& streams) const;
  void inverse(const ShardedArray& input, const ShardedArray& output, const std::vector<Stream>& streams) const;

  /// With a transposed spectrum, a complex plan's inverse goes from an array of `make_output` to one of `make_input`.
  [[nodiscard]] ShardedArray make_input() const;
  [[nodiscard]] ShardedArray make_output() const;

  /// Each GPU's share and the route between each two, for people to read.
  [[nodiscard]] std::string describe() const;

 private:
  std::shared_ptr<detail::multi::TeamJob> job_;
};

}  // namespace texfft
