#pragma once

#include <texfft/core/limits.hpp>
#include <texfft/core/scratch.hpp>
#include <texfft/fft/codegen/generic.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {

/// Runs the launches of a schedule on the generic kernel. What it needs beyond their workspace, at most 96 MiB, comes
/// from the context's ScratchPool.
class GenericProgram {
 public:
  /// `launches` has the legs of each of the schedule's.
  GenericProgram(std::vector<std::vector<GenericLeg>> launches, const Schedule& schedule, int gpu);

  /// Enqueues launch `number`, whose tuned kernel would take these arguments.
  void run(std::size_t number, const Launch& launch, ConvArguments arguments, Stream stream) const;

  /// Whether the GPU has room for a cluster of the tuned kernel's `grid`, if its blocks are like the generic ones.
  [[nodiscard]] bool has_room_for(Grid grid) const;

 private:
  /// Gives the pass its tiles, for launches of so many `places`.
  void fit(GenericPass& pass, Index places) const;
  /// Of the memory that the pass's blocks take if their tiles outgrow shared memory, and else 0.
  [[nodiscard]] Index outside_bytes(const AnyPass& pass) const;
  void run(const GenericLeg& leg, Index first_set, Index end_set, ConvArguments& arguments, Stream stream) const;

  const Limits& limits_;
  int point_bytes_;
  std::vector<std::vector<GenericLeg>> launches_;
  std::shared_ptr<const Kernel> kernel_;
  std::shared_ptr<const TableMemory> constants_;
  std::shared_ptr<const ScratchPool> scratch_;
};

}  // namespace texfft::detail
