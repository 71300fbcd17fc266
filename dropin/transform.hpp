#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <texfft/core/background.hpp>
#include <texfft/core/captures.hpp>
#include <texfft/core/gpus.hpp>
#include <texfft/core/scratch.hpp>
#include <texfft/dropin/recorder.hpp>
#include <texfft/dropin/request.hpp>
#include <texfft/dropin/status.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/runtime/executable.hpp>
#include <texfft/fft/runtime/program.hpp>

namespace texfft::detail::dropin {

/// The GPU that is current in this thread. The program's CUDA runtime and the stand-in's both keep it in the driver.
inline Device current_device() {
  // A CUDA 12 program may well run on a driver that is too old for a stand-in of CUDA 13.
  if (const std::string obstacle = count_gpus().obstacle; !obstacle.empty()) fail(CUFFT_INTERNAL_ERROR, obstacle);
  const Device device = Device::automatic().resolved();
  if (!device.is_gpu()) fail(CUFFT_INTERNAL_ERROR, "there is no GPU that CUDA can use");
  return device;
}

inline std::size_t planned_bytes(const std::optional<Problem>& problem) {
  if (!problem) return 0;
  return plan(graph_of(*problem), target_for(problem->precision, {}, limits_of(current_device().ordinal())))
      .workspace_bytes();
}

inline std::size_t work_area_for(std::size_t workspace_bytes) {
  return workspace_bytes > kLargestScratch ? workspace_bytes : 0;
}

/// The work area that serves either placement on the current GPU. Nothing is compiled.
inline std::size_t estimate_work_bytes(const Problems& problems) {
  return work_area_for(std::max(planned_bytes(problems.apart), planned_bytes(problems.in_place)));
}

/// The work area of a handle.
struct WorkArea {
  void* address = nullptr;
  std::shared_ptr<void> owner;  ///< null if the program gave the area
  /// No call has had it since it was set. A program that sets it for each call orders those calls itself.
  bool fresh = true;
};

inline Options lending(Device device) {
  return {.device = device,
          .workspace = WorkspaceOwner::caller,
          .kernels = resolved(Kernels::automatic, Kernels::background)};
}

/// A cuFFT plan in the context that is current when it is made. The first call of each placement makes the tables and
/// kernels for that placement. One thread at a time may use it, on any number of streams and graphs. A graph keeps it.
class Transform : public std::enable_shared_from_this<Transform> {
 public:
  explicit Transform(const Request& request)
      : request_(request), problems_(problems_of(request)), options_(lending(current_device())) {
    const Graph graph = graph_of(problems_.apart);
    input_bytes_ = graph.operands[0].bytes();
    output_bytes_ = graph.operands[1].bytes();
    for (const std::size_t bytes : {planned_bytes(problems_.apart), planned_bytes(problems_.in_place)}) {
      work_bytes_ = std::max(work_bytes_, work_area_for(bytes));
      if (work_area_for(bytes) == 0) scratch_->reserve(bytes);
    }
    if (work_bytes_ > 0) turns_.emplace(device());
  }

  /// `area` holds `work_bytes()`. A real transform ignores `direction`.
  void run(const void* input, void* output, Direction direction, Stream stream, WorkArea& area) {
    const Invocation call = {.stream = stream, .direction = direction};
    const DeviceGuard current(context_);
    if (capturing(stream)) {
      keep_for_graph(stream, shared_from_this());
      if (area.owner) keep_for_graph(stream, area.owner);
      area.fresh = false;  // nothing orders the replays
    }
    const Index gap = reinterpret_cast<std::intptr_t>(output) - reinterpret_cast<std::intptr_t>(input);
    if (gap == 0 && problems_.in_place) {
      if (!in_place_) in_place_.emplace(graph_of(*problems_.in_place), options_);
      run_in_workspace(*in_place_, input, output, call, area);
      return calls_in_place_.count(request_, *problems_.in_place);
    }
    if (!apart_) apart_.emplace(graph_of(problems_.apart), options_);
    if (input_bytes_.begin < gap + output_bytes_.end && gap + output_bytes_.begin < input_bytes_.end) {
      run_on_a_copy(input, output, call, area);
    } else {
      run_in_workspace(*apart_, input, output, call, area);
    }
    calls_apart_.count(request_, problems_.apart);
  }

  [[nodiscard]] Kind kind() const { return problems_.apart.kind; }
  [[nodiscard]] Device device() const { return options_.device; }
  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }

 private:
  /// Of a call's input, output and workspace.
  using Addresses = std::array<const void*, 3>;

  void run_in_workspace(const Executable& plan, const void* input, void* output, Invocation call, WorkArea& area) {
    const std::size_t bytes = plan.workspace_bytes();
    const auto run_in = [&](void* workspace) {
      const std::array<InputPointer, 2> arrays = {input, output};
      call.workspace = {workspace, bytes};
      const Addresses addresses = {input, output, workspace};
      if (std::ranges::count(accepted_, addresses) > 0) return plan.run_unchecked(arrays, call);
      plan.run(arrays, call);
      accepted_[accepted_calls_++ % accepted_.size()] = addresses;
    };
    if (bytes == 0) return run_in(nullptr);
    // A GPU with no room for a cluster gets another schedule than the one that the work area was sized for.
    if (work_area_for(bytes) == 0 || bytes > work_bytes_) return scratch_->use(bytes, call.stream, run_in);
    turns_->take(call.stream, [&] { run_in(area.address); }, !std::exchange(area.fresh, false));
  }

  /// For arrays that overlap in a way that no plan serves. Few programs do that, so the copy is no part of the work
  /// area.
  void run_on_a_copy(const void* input, void* output, const Invocation& call, WorkArea& area) {
    const auto bytes = static_cast<std::size_t>(input_bytes_.end - input_bytes_.begin);
    if (!input_copy_) input_copy_.emplace(device(), bytes, WorkspaceOwner::plan);
    input_copy_->use({}, call.stream, [&](void* copy) {
      const std::byte* first = static_cast<const std::byte*>(input) + input_bytes_.begin;
      check(cudaMemcpyAsync(copy, first, bytes, cudaMemcpyDefault, call.stream), "copying the input");
      run_in_workspace(*apart_, static_cast<std::byte*>(copy) - input_bytes_.begin, output, call, area);
    });
  }

  Request request_;
  Problems problems_;
  Options options_;
  const Context* context_ = Context::of(device());
  std::size_t work_bytes_ = 0;
  Reach input_bytes_ = {};
  Reach output_bytes_ = {};
  std::shared_ptr<const ScratchPool> scratch_ = ScratchPool::get(device().ordinal(), ScratchPool::Purpose::workspace);
  std::optional<Turns> turns_;  ///< with the work area, which cuFFT may not have asked for
  std::optional<Executable> apart_;
  std::optional<Executable> in_place_;
  std::optional<Workspace> input_copy_;
  /// Those of the latest calls that a plan has checked. Programs use a few arrays again and again.
  std::array<Addresses, 8> accepted_ = {};
  std::size_t accepted_calls_ = 0;
  Tally calls_apart_;
  Tally calls_in_place_;
};

}  // namespace texfft::detail::dropin
