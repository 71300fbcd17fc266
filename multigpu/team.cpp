#include <texfft/multigpu/team.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail::multi {
namespace {

constexpr std::size_t kMaxMembers = 256;

void check_list(const GpuList& list) {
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

Index budget_of(const GpuList& list, int gpu) {
  const auto total = static_cast<std::size_t>(limits_of(gpu).memory_bytes);
  const std::size_t bytes = list.memory_budget > 0 ? std::min(list.memory_budget, total) : free_memory();
  return static_cast<Index>(bytes) / std::ranges::count(list.gpus, gpu);
}

}  // namespace

void Member::require_room(Index bytes, std::string_view what) const {
  if (bytes <= budget) return;
  throw OutOfMemory(concat(name, ": ", what, " needs ", bytes, " bytes, but the memory budget leaves ", budget));
}

Team::Team(const GpuList& list, const Options& options) : weights_(list.weights) {
  check_list(list);
  weights_.resize(list.gpus.size(), 1);
  for (const int gpu : list.gpus) {
    Member& member = members_.emplace_back(Member{gpu, &Context::of(gpu), Device::gpu(gpu).name(), options});
    member.options.device = Device::gpu(gpu);
    member.act([&] {
      member.budget = budget_of(list, gpu);
      for (OwnedStream* stream : {&member.upload, &member.compute, &member.download}) *stream = make_stream(gpu);
      member.mark = make_event(gpu);
      marks_.push_back(make_event(gpu));
    });
    meet(gpu);
  }
}

void Team::meet(int gpu) {
  for (const Member& member : members_) {
    for (const auto& pair : {std::pair(gpu, member.gpu), std::pair(member.gpu, gpu)}) {
      if (!routes_.contains(pair)) routes_.emplace(pair, connect(pair.first, pair.second));
    }
  }
}

bool Team::holds(const Parts& parts, const Cut& cut) const {
  if (parts.size() != members_.size()) return false;
  const std::vector<Range> ranges = split(cut.extent, weights_);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].range != ranges[i] || parts[i].memory != members_[i].gpu) return false;
  }
  return true;
}

void Team::join(const std::vector<Event>& events, OwnedStream Member::* later) const {
  const Member& hub = members_.front();
  hub.act([&] {
    for (const Event& event : events) await(hub.upload.get(), event);
    record(hub.mark, hub.upload.get());
  });
  for (const Member& member : members_) member.act([&] { await((member.*later).get(), hub.mark); });
}

void Team::join(OwnedStream Member::* earlier, OwnedStream Member::* later) const {
  each([&](const Member& member, std::size_t i) { record(marks_[i], (member.*earlier).get()); });
  join(marks_, later);
}

void Team::between(const std::vector<Stream>& streams, const Operands& operands, const Cuts& cuts,
                   const std::function<void()>& enqueue) {
  if (!holds(operands.input, cuts.input) || !holds(operands.output, cuts.output)) {
    throw InvalidArgument("a call on streams needs arrays that were made for the same GPUs and weights");
  }
  if (streams.size() != members_.size()) {
    throw InvalidArgument(concat("there are ", streams.size(), " streams for ", members_.size(), " shards"));
  }
  each([&](const Member& member, std::size_t i) { check_stream(streams[i], member.gpu, concat("stream ", i)); });
  unfinished_ = true;
  or_drain([&] {
    each([&](const Member& member, std::size_t i) { order(streams[i], member.compute.get(), member.mark); });
    enqueue();
    each([&](const Member& member, std::size_t i) { order(member.compute.get(), streams[i], member.mark); });
  });
}

void Team::settle(const Operands& operands) {
  if (std::exchange(unfinished_, false)) or_drain([&] { finish(); });
  await_users(operands.input, operands.output);
}

void Team::finish() const {
  for (const Member& member : members_) {
    member.act([&] { check(cudaStreamSynchronize(member.compute.get()), "waiting for a call"); });
  }
}

std::string Team::describe(const Cut& cut) const {
  const std::vector<Range> ranges = split(cut.extent, weights_);
  std::string text;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    text += concat(members_[i].name, ": ", ranges[i].size(), " of ", cut.extent, ", from ", ranges[i].begin, "\n");
  }
  for (const auto& [pair, route] : routes_) {
    if (pair.first != pair.second) text += concat("GPU ", pair.first, " to GPU ", pair.second, ": ", route, "\n");
  }
  return text;
}

void Team::or_drain(const std::function<void()>& action) const {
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

}  // namespace texfft::detail::multi
