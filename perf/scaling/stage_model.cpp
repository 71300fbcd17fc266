#include <texfft/perf/scaling/stage_model.hpp>

#include <algorithm>

namespace texfft::perf {
namespace {

namespace multi = detail::multi;
using detail::Direction;

double ms_for(Index bytes, double gbs) { return static_cast<double>(bytes) / gbs / 1e6; }

class Clocks {
 public:
  Clocks(std::size_t sharers, const StageRates& rates)
      : rates_(rates), host_(sharers), processor_(sharers), link_(sharers) {}

  void play(std::size_t sharer, const multi::Compute& compute) {
    if (compute.bytes == 0) return;
    const double gbs = rates_.pass_gbs[static_cast<std::size_t>(compute.pass)];
    processor_[sharer] = std::max(processor_[sharer], issue(sharer)) + ms_for(compute.bytes, gbs);
  }

  void play(std::size_t sharer, const multi::Start& start) {
    double& link = link_[sharer];
    for (const multi::Transfer& transfer : start.sends) {
      link = std::max({link, processor_[sharer], issue(sharer)});
      link += transfer.to == transfer.from ? ms_for(transfer.bytes(), rates_.own_gbs)
                                           : rates_.latency_ms + ms_for(transfer.bytes(), rates_.link_gbs);
    }
    if (!rates_.overlaps) processor_[sharer] = std::max(processor_[sharer], link);
    arrivals_.resize(start.number + 1);
    arrivals_.back() = std::max(arrivals_.back(), link);
  }

  void play(std::size_t sharer, const multi::Wait& wait) {
    processor_[sharer] = std::max(processor_[sharer], arrivals_[wait.starts - 1]);
  }

  [[nodiscard]] double end() const { return std::ranges::max(processor_); }

 private:
  /// When the host has enqueued one more thing for the sharer.
  double issue(std::size_t sharer) {
    return host_[rates_.driver == multi::Driver::one_thread ? 0 : sharer] += rates_.issue_ms;
  }

  const StageRates& rates_;
  std::vector<double> host_;
  std::vector<double> processor_;
  std::vector<double> link_;
  std::vector<double> arrivals_;  ///< of the last block of each start
};

}  // namespace

double modelled_ms(const multi::Slabs& slabs, const StageRates& rates) {
  const std::size_t sharers = slabs.weights.size();
  Clocks clocks(sharers, rates);
  for (const multi::Stage& stage : stages_of(slabs, 0, Direction::forward)) {
    for (std::size_t sharer = 0; sharer < sharers; ++sharer) {
      std::visit([&](const auto& what) { clocks.play(sharer, what); }, stage);
    }
  }
  return clocks.end();
}

PassRates measure_passes(const Problem& problem, Spectrum spectrum, const Options& options, const void* input,
                         const std::function<double(const std::function<void()>&)>& median_ms) {
  const multi::Slabs slabs = multi::slabs_of(problem, {1, 1}, spectrum).value();
  multi::SlabWorker worker(slabs, 0, options);
  worker.allocate();
  const multi::Store output(multi::memory_on(options.device), slabs.slab_bytes(0));
  worker.bind(input, output.data(), nullptr);

  // No exchange fills the scratch, and memory that was never written reads faster than any data.
  const multi::Addresses& addresses = worker.addresses();
  const multi::Transfer half = {.width = slabs.bytes() / 2};
  for (int slab = 0; slab < slabs.scratch_slabs(); ++slab) {
    const auto scratch = static_cast<multi::Slab>(static_cast<int>(multi::Slab::first) + slab);
    multi::copy_block(addresses.block(half, {scratch}), addresses.block(half, {multi::Slab::input}), nullptr);
  }

  const multi::Stages& stages = worker.stages(Direction::forward);
  PassRates rates{};
  for (std::size_t pass = 0; pass < rates.size(); ++pass) {
    std::vector<std::size_t> chosen;
    Index bytes = 0;
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      const auto* compute = std::get_if<multi::Compute>(&stages[stage]);
      if (compute == nullptr || static_cast<std::size_t>(compute->pass) != pass) continue;
      chosen.push_back(stage);
      bytes += compute->bytes;
    }
    if (bytes == 0) continue;
    const double ms = median_ms([&] {
      for (const std::size_t stage : chosen) worker.compute(Direction::forward, stage);
      if (options.device.is_gpu()) detail::await_default_stream(options.device.ordinal());
    });
    rates[pass] = static_cast<double>(bytes) / ms / 1e6;
  }
  return rates;
}

}  // namespace texfft::perf
