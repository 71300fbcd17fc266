#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/options.hpp>
#include <texfft/core/text.hpp>
#include <texfft/multigpu/operands.hpp>

namespace texfft::detail::multi {

/// One entry of a GpuList. Copies in each direction have their own stream, so that they overlap each other and the
/// kernels.
struct Member {
  int gpu = 0;
  const Context* context = nullptr;
  std::string name;
  Options options;
  Index budget = 0;  ///< its part of its GPU's
  OwnedStream upload;
  OwnedStream compute;
  OwnedStream download;
  Event mark;  ///< awaited as soon as it is recorded, so one is enough

  /// Runs `action` with its context current, and names the GPU in any failure of CUDA.
  template <class Action>
  void act(Action action) const {
    try {
      const DeviceGuard guard(context);
      action();
    } catch (const DeviceError& error) {
      throw DeviceError(name + ": " + error.what());
    }
  }

  /// Throws OutOfMemory if `bytes`, the least that `what` needs, are over the budget.
  void require_room(Index bytes, std::string_view what) const {
    if (bytes <= budget) return;
    throw OutOfMemory(concat(name, ": ", what, " needs ", bytes, " bytes, but the memory budget leaves ", budget));
  }
};

/// One of each member's streams.
using Lane = OwnedStream Member::*;

inline constexpr std::size_t kMaxMembers = 256;

inline void check_list(const GpuList& list) {
  if (list.gpus.empty() || list.gpus.size() > kMaxMembers) {
    throw InvalidArgument(concat("the list has ", list.gpus.size(), " GPUs, but 1 to ", kMaxMembers, " are allowed"));
  }
  if (!list.weights.empty() && list.weights.size() != list.gpus.size()) {
    throw InvalidArgument(concat("there are ", list.weights.size(), " weights for ", list.gpus.size(), " GPUs"));
  }
  for (const double weight : list.weights) {
    if (!std::isfinite(weight) || weight <= 0)
      throw InvalidArgument(concat("weight ", weight, " is not a positive number"));
  }
  for (const int gpu : list.gpus) Device::gpu(gpu);
}

inline Index budget_of(const GpuList& list, int gpu) {
  const auto total = static_cast<std::size_t>(limits_of(gpu).memory_bytes);
  const std::size_t bytes = list.memory_budget > 0 ? std::min(list.memory_budget, total) : free_memory();
  return static_cast<Index>(bytes) / std::ranges::count(list.gpus, gpu);
}

/// The members of a GpuList, with peer access among them.
class Team {
 public:
  /// Throws InvalidArgument for a bad list. The device in `options` is ignored.
  Team(const GpuList& list, const Options& options) : weights_(list.weights) {
    check_list(list);
    weights_.resize(list.gpus.size(), 1);
    for (const int gpu : list.gpus) {
      Member& member = members_.emplace_back(Member{gpu, &Context::of(gpu), Device::gpu(gpu).name(), options});
      member.options.device = Device::gpu(gpu);
      member.act([&] {
        member.budget = budget_of(list, gpu);
        for (OwnedStream* stream : {&member.upload, &member.compute, &member.download}) *stream = make_stream(gpu);
        member.mark = make_event(gpu);
      });
      meet(gpu);
    }
    // Peer access opens a GPU's primary context, and no other.
    for (const Member& member : members_) {
      const bool primary = has_primary_context(member.gpu) && member.context->handle() == primary_context(member.gpu);
      for (const Member& other : members_)
        connected_ &=
            other.gpu == member.gpu || (primary && routes_.at({other.gpu, member.gpu}) == std::string_view("peer"));
    }
  }

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// Calls `action(member, its place)` for each member, as `Member::act` does.
  template <class Action>
  void each(Action action) const {
    for (std::size_t i = 0; i < members_.size(); ++i) members_[i].act([&] { action(members_[i], i); });
  }

  /// Connects `gpu` with every member, both ways.
  void meet(int gpu) {
    for (const Member& member : members_) {
      for (const auto& pair : {std::pair(gpu, member.gpu), std::pair(member.gpu, gpu)}) {
        if (!routes_.contains(pair)) routes_.emplace(pair, connect(pair.first, pair.second));
      }
    }
  }

  /// Whether each member has its own share of `cut` on its GPU.
  [[nodiscard]] bool holds(const Parts& parts, const Cut& cut) const {
    return std::ranges::equal(parts, split(cut.extent, weights_), {}, &Part::range) &&
           std::ranges::equal(parts, members_, {}, &Part::memory, &Member::gpu);
  }

  /// Each member's share of `cut`, with no memory.
  [[nodiscard]] std::vector<Shard> shards_of(const Cut& cut) const {
    std::vector<Shard> shards;
    for (const Range range : split(cut.extent, weights_))
      shards.push_back({members_[shards.size()].gpu, cut.share(range)});
    return shards;
  }

  /// Whether every member can read what every other allocates, and whether each can read these parts, which they hold.
  [[nodiscard]] bool is_connected() const { return connected_; }

  [[nodiscard]] bool can_read(const Parts& parts) const {
    const bool alone = routes_.size() == 1;
    return connected_ && std::ranges::equal(parts, members_, [&](const Part& part, const Member& member) {
             const Allocation found = allocation_at(part.address);
             return alone || part.range.size() == 0 ||
                    (found.open_to_peers != 0 && found.owner == member.context->handle());
           });
  }

  /// Streams meet in the first member's compute stream, so that their waits number two for each member and not one for
  /// each pair. `join` has that stream wait for a lane, and `fork` has a lane wait for it.
  void join(Lane lane) const {
    const Member& hub = members_.front();
    for (const Member& member : members_) {
      if (member.*lane == hub.compute) continue;
      member.act([&] { record(member.mark, (member.*lane).get()); });
      hub.act([&] { await(hub.compute.get(), member.mark); });
    }
  }

  void fork(Lane lane) const {
    const Member& hub = members_.front();
    hub.act([&] { record(hub.mark, hub.compute.get()); });
    for (const Member& member : members_) {
      if (member.*lane != hub.compute) member.act([&] { await((member.*lane).get(), hub.mark); });
    }
  }

  /// Runs `action`. If that throws, all that the members have been given ends first.
  void or_drain(const std::function<void()>& action) const {
    try {
      action();
    } catch (...) {
      for (const Member& member : members_) {
        if (!member.context->alive()) continue;
        const DeviceGuard guard(member.context);
        for (const OwnedStream* stream : {&member.upload, &member.compute, &member.download}) {
          cudaStreamSynchronize(stream->get());
        }
      }
      cudaGetLastError();
      throw;
    }
  }

  /// A line for each member's range of `cut`, and one for each route between two GPUs.
  [[nodiscard]] std::string describe(const Cut& cut) const {
    std::string text;
    for (const auto& [gpu, share, data] : shards_of(cut))
      text += concat(Device::gpu(gpu).name(), ": ", share.count, " of ", share.extent, ", from ", share.first, "\n");
    for (const auto& [pair, route] : routes_) {
      if (pair.first != pair.second) text += concat("GPU ", pair.first, " to GPU ", pair.second, ": ", route, "\n");
    }
    return text;
  }

 private:
  std::vector<Member> members_;
  std::vector<double> weights_;
  std::map<std::pair<int, int>, const char*> routes_;
  bool connected_ = true;
};

}  // namespace texfft::detail::multi
