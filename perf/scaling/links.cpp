#include <algorithm>

#include <texfft/perf/scaling/testbed.hpp>

namespace texfft::perf {
namespace {

/// There is a link for each pair of GPUs, so theirs are measured with less than the whole input.
constexpr Index kPeerBytes = Index{256} << 20;

/// One end of a link: memory to send from, and memory to receive in.
struct End {
  int memory;
  void* source;
  void* target;
};

/// A copy runs on the GPU that receives it, or else on the one that sends it.
int gpu_of(const End& from, const End& to) { return to.memory >= 0 ? to.memory : from.memory; }

void copy(const End& from, const End& to, Index bytes, Stream stream) {
  const detail::DeviceGuard guard(gpu_of(from, to));
  detail::enqueue_copy(to.target, to.memory, from.source, from.memory, bytes, stream);
}

Link measure(const End& from, const End& to, Index bytes, const Testbed& testbed) {
  const bool peers = from.memory >= 0 && to.memory >= 0;
  const char* route = peers ? multi::connect(from.memory, to.memory) : "pinned";
  if (peers) multi::connect(to.memory, from.memory);
  const detail::OwnedStream there = detail::make_stream(gpu_of(from, to));
  const detail::OwnedStream back = detail::make_stream(gpu_of(to, from));
  const auto gbs = [&](bool both_ways) {
    const double ms = testbed.median_ms([&] {
      copy(from, to, bytes, there.get());
      if (both_ways) copy(to, from, bytes, back.get());
      wait_for(there);
      wait_for(back);
    });
    return static_cast<double>(bytes) / ms / 1e6;
  };
  const double message_ms = testbed.train_ms(gpu_of(from, to), [&](Stream stream) { copy(from, to, 1, stream); });
  return {std::max(from.memory, -1), std::max(to.memory, -1), route, gbs(false), gbs(true), message_ms};
}

}  // namespace

std::vector<Link> measure_links(const std::vector<int>& gpus, const Testbed& testbed) {
  const End host = {detail::kPinned, testbed.input(Site::pinned), testbed.output(Site::pinned)};
  std::vector<detail::DeviceBuffer> buffers;
  std::vector<End> ends;
  std::vector<Link> links;
  for (const int gpu : gpus) {
    const auto buffer = [&] { return buffers.emplace_back(detail::allocate(gpu, testbed.bytes())).get(); };
    ends.push_back({gpu, buffer(), buffer()});
    links.push_back(measure(host, ends.back(), testbed.bytes(), testbed));
    links.push_back(measure(ends.back(), host, testbed.bytes(), testbed));
  }
  for (const End& from : ends) {
    for (const End& to : ends) links.push_back(measure(from, to, std::min(kPeerBytes, testbed.bytes()), testbed));
  }
  return links;
}

}  // namespace texfft::perf
