#include <texfft/multigpu/team.hpp>

#include <algorithm>
#include <cmath>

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
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  const std::size_t bytes = list.memory_budget > 0 ? std::min(list.memory_budget, total) : free;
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
    Member& member = members_.emplace_back(Member{gpu, Device::gpu(gpu).name(), options});
    member.options.device = Device::gpu(gpu);
    member.act([&] {
      member.budget = budget_of(list, gpu);
      for (OwnedStream* stream : {&member.upload, &member.compute, &member.download}) *stream = make_stream(gpu);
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

std::string Team::describe(const Cut& cut) const {
  const std::vector<Range> ranges = split(cut.extent, weights_);
  std::string text;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    text += concat(members_[i].name, ": ", ranges[i].size(), " of ", cut.extent, ", from ", ranges[i].begin, "\n");
  }
  for (const auto& [pair, route] : routes_) {
    if (route != Route::same_gpu)
      text += concat("GPU ", pair.first, " to GPU ", pair.second, ": ", name_of(route), "\n");
  }
  return text;
}

void Team::drain() const noexcept {
  for (const Member& member : members_) {
    const DeviceGuard guard(member.gpu, std::nothrow);
    for (const OwnedStream* stream : {&member.upload, &member.compute, &member.download}) {
      cudaStreamSynchronize(stream->get());
    }
  }
  cudaGetLastError();
}

void record(const Event& event, const OwnedStream& stream) {
  check(cudaEventRecord(event.get(), stream.get()), "recording an event");
}

void await(const OwnedStream& stream, const Event& event) {
  check(cudaStreamWaitEvent(stream.get(), event.get(), cudaEventWaitDefault), "ordering two streams");
}

}  // namespace texfft::detail::multi
