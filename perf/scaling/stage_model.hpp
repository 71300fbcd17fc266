#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include <texfft/multigpu/slab_worker.hpp>

namespace texfft::perf {

namespace multi = detail::multi;

/// GB/s of points in a transform's two passes.
using PassRates = std::array<double, multi::kCopyPass>;

/// A machine on which every sharer has a processor and a link of its own.
struct StageRates {
  PassRates pass_gbs{};
  double link_gbs = 0;    ///< in each direction, while both run
  double own_gbs = 0;     ///< of a copy within a sharer
  double latency_ms = 0;  ///< what a link spends on a message, however small
  double issue_ms = 0;    ///< what the host spends to enqueue a kernel or a copy, unless kernels read their peers
  /// One thread enqueues for all sharers, and each rank for itself.
  multi::Driver driver = detail::multi::Driver::ranks;
  /// A GPU has copy engines. A CPU rank moves its data with the core that also transforms it.
  bool overlaps = true;
};

inline double ms_for(Index bytes, double gbs) { return static_cast<double>(bytes) / gbs / 1e6; }

/// The time of a forward transform. It plays the library's own stages on three clocks: a host, a processor and a link.
/// A stage's blocks wait for the stage before and for the link, and each chunk for its blocks. A kernel that reads its
/// peers first hears from each, and then takes as long as the slower of its work and its reads. The weights must be
/// equal: all sharers keep step with the first, whose share is the largest.
inline double modelled_ms(const multi::Slabs& slabs, const StageRates& rates) {
  const auto sharers = static_cast<double>(slabs.weights.size());
  const double issue_ms =
      slabs.reads_peers ? 0 : rates.issue_ms * (rates.driver == multi::Driver::one_thread ? sharers : 1);
  double host = 0;
  double processor = 0;
  for (const multi::Stage& stage : stages_of(slabs, 0, detail::Direction::forward)) {
    double link = processor + (stage.meets && slabs.reads_peers ? (sharers - 1) * rates.latency_ms : 0);
    for (const multi::Chunk& chunk : stage.chunks) {
      for (const multi::Transfer& due : chunk.receives) {
        link = std::max({link, host += issue_ms, rates.overlaps ? 0 : processor});
        link += due.to == due.from ? ms_for(due.bytes(), rates.own_gbs)
                                   : rates.latency_ms + ms_for(due.bytes(), rates.link_gbs);
      }
      const double work =
          ms_for(chunk.bytes, stage.pass == multi::kCopyPass ? rates.own_gbs : rates.pass_gbs[stage.pass]);
      const double reads = chunk.sharding ? ms_for(chunk.bytes, rates.link_gbs) * (sharers - 1) / sharers : 0;
      processor = std::max({processor, link, host += issue_ms}) + std::max(work, reads);
    }
  }
  return processor;
}

/// Times the kernels of the first of two sharers, with nothing else running. `input` holds half of the problem's
/// signal, on the device of `options`. `median_ms` times a call.
inline PassRates measure_passes(const Problem& problem, Spectrum spectrum, const Options& options, const void* input,
                                const std::function<double(const std::function<void()>&)>& median_ms) {
  const multi::Slabs slabs = multi::slabs_of(problem, {1, 1}, spectrum, {}, 1).value();
  const multi::SlabWorker worker(slabs, 0, options);
  const multi::Store output(multi::memory_on(options.device), slabs.slab_bytes(0));
  const multi::Addresses addresses = worker.addresses(input, output.data());
  // No exchange fills the scratch, and memory that was never written reads faster than any data.
  const multi::Transfer half = {.width = slabs.bytes() / 2};
  multi::copy_block(addresses.block(half, {multi::Slab::landing}), addresses.block(half, {multi::Slab::input}),
                    nullptr);

  PassRates rates{};
  for (std::size_t pass = 0; pass < rates.size(); ++pass) {
    const double ms = median_ms([&] {
      worker.compute(worker.stages(detail::Direction::forward)[pass].chunks[0], addresses, {}, {});
      if (options.device.is_gpu()) detail::await_default_stream(options.device.ordinal());
    });
    rates[pass] = static_cast<double>(half.width) / ms / 1e6;
  }
  return rates;
}

}  // namespace texfft::perf
