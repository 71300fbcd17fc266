#include <algorithm>

#include <texfft/perf/scaling/testbed.hpp>

namespace texfft::perf {
namespace {

namespace multi = detail::multi;

/// There is a link for each pair of GPUs, so theirs are measured with less than the whole input.
constexpr Index kPeerBytes = Index{256} << 20;

/// One end of a link: memory to send from, and memory to receive in.
struct End {
  int memory;
  void* source;
  void* target;
};

/// A copy runs on a stream of its own, on the GPU that receives it or else on the one that sends it.
struct Copy {
  const End& from;
  const End& to;
  int gpu = to.memory >= 0 ? to.memory : from.memory;
  detail::OwnedStream stream = detail::make_stream(gpu);

  void start(Index bytes) const {
    const detail::DeviceGuard guard(gpu);
    detail::enqueue_copy(to.target, to.memory, from.source, from.memory, bytes, stream.get());
  }

  void wait() const {
    const detail::DeviceGuard guard(gpu);
    detail::check(cudaStreamSynchronize(stream.get()), "waiting for a copy");
  }
};

Link measure(const End& from, const End& to, Index bytes, const Testbed& testbed) {
  const bool peers = from.memory >= 0 && to.memory >= 0;
  const char* route = peers ? multi::connect(from.memory, to.memory) : "pinned";
  if (peers) multi::connect(to.memory, from.memory);
  const Copy there = {from, to};
  const Copy back = {to, from};
  const auto gbs = [&](const std::vector<const Copy*>& copies) {
    const double ms = testbed.median_ms([&] {
      for (const Copy* copy : copies) copy->start(bytes);
      for (const Copy* copy : copies) copy->wait();
    });
    return static_cast<double>(bytes) / ms / 1e6;
  };
  return {std::max(from.memory, -1), std::max(to.memory, -1), route, gbs({&there}), gbs({&there, &back})};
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
