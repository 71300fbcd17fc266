#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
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
  void require_room(Index bytes, std::string_view what) const;
};

/// The members of a GpuList, with peer access among them.
class Team {
 public:
  /// Throws InvalidArgument for a bad list. The device in `options` is ignored.
  Team(const GpuList& list, const Options& options);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// Calls `action(member, its place)` for each member, as `Member::act` does.
  template <class Action>
  void each(Action action) const {
    for (std::size_t i = 0; i < members_.size(); ++i) members_[i].act([&] { action(members_[i], i); });
  }

  /// Connects `gpu` with every member, both ways.
  void meet(int gpu);

  /// Whether each member has its own share of `cut` on its GPU.
  [[nodiscard]] bool holds(const Parts& parts, const Cut& cut) const;

  /// Makes one stream of every member wait for all the events, or for one stream of every member. The waits meet in the
  /// first member's upload stream, so they number two for each member and not one for each pair.
  void join(const std::vector<Event>& events, OwnedStream Member::* later) const;
  void join(OwnedStream Member::* earlier, OwnedStream Member::* later) const;

  /// Runs a call that does not block. `enqueue` starts from the compute streams and ends in them, and these are put
  /// between what the caller's streams have so far and what they get next. Throws InvalidArgument unless the arrays
  /// are held by the team and there is a stream on each member's GPU.
  void between(const std::vector<Stream>& streams, const Operands& operands, const Cuts& cuts,
               const std::function<void()>& enqueue);

  /// Before a call that blocks: waits for those that did not, and for the default streams that may use its arrays.
  void settle(const Operands& operands);

  /// Waits for the compute streams.
  void finish() const;

  /// Runs `action`. If that throws, all that the members have been given ends first.
  void or_drain(const std::function<void()>& action) const;

  /// A line for each member's range of `cut`, and one for each route between two GPUs.
  [[nodiscard]] std::string describe(const Cut& cut) const;

 private:
  std::vector<Member> members_;
  std::vector<Event> marks_;  ///< one for each member, for `join`
  std::vector<double> weights_;
  std::map<std::pair<int, int>, const char*> routes_;
  bool unfinished_ = false;
};

}  // namespace texfft::detail::multi
