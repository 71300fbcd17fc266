#pragma once

#include <texfft/core/captures.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/workspace.hpp>
#include <texfft/multigpu/team.hpp>

namespace texfft::detail::multi {

/// Puts a team's calls on the caller's streams, one after another. A call that comes a second time becomes one CUDA
/// graph over all the GPUs, and is one launch from then on.
class Launcher {
 public:
  struct Call {
    std::function<void()> enqueue;  ///< on the members' streams, which it finds after the caller's work
    bool copies = false;            ///< it uses their upload and download streams too
    bool can_be_captured = true;
  };

  /// Checks a call, and is skipped where that is replayed. It is told if the call goes into a graph of the caller's.
  using Prepare = std::function<Call(bool captured)>;

  explicit Launcher(const Team& team)
      : team_(team), turns_(Device::gpu(hub().gpu)), own_(make_stream(hub().gpu)), drain_(hub().gpu) {}

  /// Calls with one `key` do the same. There is one stream on the first member's GPU, or one on each member's.
  void launch(const std::string& key, const Streams& streams, const Prepare& prepare) {
    const DeviceGuard current(hub().context);
    const bool captured = check_streams(streams);
    if (known_.size() > kMostKnownCalls) known_.clear();
    Known& known = known_[key];
    Call call;
    if (captured || !known.graph) {
      if (!captured) refuse_in_capture();
      call = prepare(captured);
      if (captured && !call.can_be_captured) {
        throw Unsupported(
            "a call that copies between GPUs can be captured only if they have peer access to its arrays");
      }
      if (!captured && ++known.calls == 2 && call.can_be_captured) known.graph = graph_of(call);
    }

    const std::vector<Member>& members = team_.members();
    Stream first = streams.front();
    for (std::size_t i = 1; i < streams.size(); ++i) {
      members[i].act([&] { record(members[i].mark, streams[i]); });
      await(first, members[i].mark);
    }
    turns_.take(first, [&] {
      if (known.graph && !captured)
        return hub().act([&] { check(cudaGraphLaunch(known.graph.get(), first), "launching a graph"); });
      order(first, hub().compute.get(), hub().mark);
      team_.or_drain([&] { enqueue(call); });
      order(hub().compute.get(), first, hub().mark);
    });
    if (streams.size() > 1) record(hub().mark, first);
    for (std::size_t i = 1; i < streams.size(); ++i) members[i].act([&] { await(streams[i], hub().mark); });
  }

  /// The same on a stream of its own, and it waits for the call.
  void run(const std::string& key, const Prepare& prepare) {
    launch(key, {own_.get()}, prepare);
    team_.or_drain([&] {
      hub().act([&] { wait_for(own_.get()); });
      // Each GPU reports its own faults.
      team_.each([](const Member& member, std::size_t) { wait_for(member.compute.get()); });
    });
  }

  /// Waits for all calls and drops their graphs, so that the members' streams and buffers are free for other work.
  void clear() {
    hub().act([&] {
      refuse_in_capture();
      turns_.take(own_.get(), [] {});
      wait_for(own_.get());
    });
    known_.clear();
  }

 private:
  static constexpr std::size_t kMostKnownCalls = 64;

  struct Known {
    int calls = 0;
    LaunchableGraph graph;
  };

  static void wait_for(Stream stream) { check(cudaStreamSynchronize(stream), "waiting for a call"); }
  [[nodiscard]] const Member& hub() const { return team_.members().front(); }

  /// Returns whether they are being captured.
  [[nodiscard]] bool check_streams(const Streams& streams) const {
    const std::vector<Member>& members = team_.members();
    if (streams.size() != 1 && streams.size() != members.size()) {
      throw InvalidArgument(concat("there are ", streams.size(), " streams for ", members.size(),
                                   " shards, but there must be one, or one for each"));
    }
    std::size_t captured = 0;
    for (std::size_t i = 0; i < streams.size(); ++i) {
      members[i].act([&] {
        check_stream(streams[i], members[i].gpu, i);
        captured += capturing(streams[i]) ? 1 : 0;
      });
    }
    if (captured == 0 || captured == streams.size()) return captured > 0;
    throw InvalidArgument(concat("only ", captured, " of the ", streams.size(), " streams are being captured"));
  }

  /// The members' streams stay in a caller's capture until that ends.
  void refuse_in_capture() const {
    if (capturing(hub().compute.get()))
      throw Unsupported("another call of this job is in a capture that has not ended");
  }

  /// Starts from the hub's compute stream, and ends in it.
  void enqueue(const Call& call) const {
    std::vector<Lane> lanes = {&Member::compute};
    if (call.copies) lanes.insert(lanes.end(), {&Member::upload, &Member::download});
    for (const Lane lane : lanes) team_.fork(lane);
    call.enqueue();
    for (const Lane lane : lanes) team_.join(lane);
  }

  /// Null if the capture fails, as it does where another thread synchronises a whole GPU meanwhile.
  [[nodiscard]] LaunchableGraph graph_of(const Call& call) const try {
    const RelaxedCapture relaxed;
    return capture(hub().compute.get(), cudaStreamCaptureModeRelaxed, [&] { enqueue(call); });
  } catch (...) {
    cudaGetLastError();
    return {};  // the call is then enqueued as it is, and reports any failure of its own
  }

  const Team& team_;
  Turns turns_;
  OwnedStream own_;
  std::map<std::string, Known> known_;
  Drain drain_;  ///< every call ends on the first GPU, and no GPU's memory may go before that
};

}  // namespace texfft::detail::multi
