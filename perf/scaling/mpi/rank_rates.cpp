#include <chrono>
#include <thread>

#include <texfft/fft/plan.hpp>
#include <texfft/multigpu/mpi/mpi_transport.hpp>
#include <texfft/multigpu/mpi/shared_scratch.hpp>
#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/scaling/mpi/probes.hpp>
#include <texfft/perf/scaling/mpi/rank_study.hpp>

namespace texfft::perf {
namespace {

constexpr int kRateSamples = 5;
constexpr Index kPointBytes = 8;

double median_ms(const std::function<void()>& call) {
  call();
  return quartiles(time_on_host({[] {}, call}, kRateSamples)).median;
}

/// As `Ranks::together`, but ranks that are done sleep. MPI's own waits spin, and would slow a core's other thread.
void quietly(const multi::Ranks& ranks, const std::function<void()>& action) {
  std::exception_ptr failure;
  try {
    action();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks.communicator(), &barrier);
  for (int done = 0; done == 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ranks.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

/// Of one block that goes each way between rank 0 and `other`, which may be 0, by the library's own transport.
double swap_ms(const multi::Ranks& ranks, Device device, int other, Index bytes) {
  const std::size_t self = ranks.rank();
  const std::size_t partner = other - ranks.rank();
  const multi::Transfer due = {partner, self, {multi::Slab::first}, {multi::Slab::output}, bytes};
  multi::Stages stages = {{.meets = true, .chunks = {{.receives = {due}}}}};
  if (partner != self) stages[0].sends = {{self, partner, due.source, due.target, bytes}};
  multi::Store slabs(multi::memory_on(device));
  quietly(ranks, [&] { slabs = noise_share({1, bytes, 1, 0, 2 * bytes / kPointBytes}, device); });
  const multi::Addresses addresses = {slabs.memory(), {nullptr, slabs.data() + bytes, slabs.data(), slabs.data()}};
  std::optional<multi::SharedScratch> shared;
  std::vector<multi::Addresses> pair(ranks.size());
  if (ranks.all(device.is_gpu() && multi::allows_ipc())) shared.emplace(ranks, addresses);
  std::optional<multi::MpiTransport> transport;
  quietly(ranks, [&] {
    if (ranks.rank() != 0 && ranks.rank() != other) return;
    for (const std::size_t rank : {self, partner}) pair[rank] = shared ? shared->addresses()[rank] : multi::Addresses{};
    transport.emplace(ranks, device, multi::MessageRules{}, pair).reserve(stages);
  });
  const auto swap = [&] {
    transport->run(stages, addresses, nullptr, [] {}, {}, multi::Only::exchange);
    if (device.is_gpu()) detail::await_default_stream(device.ordinal());
  };
  double ms = 0;
  quietly(ranks, [&] { ms = transport ? median_ms(swap) : 0; });
  return ms;
}

double batch_gbs(const Problem& problem, const Options& options, const multi::Store& input) {
  const Plan plan(problem, options);
  const multi::Store output(input.memory(), static_cast<Index>(input.view().bytes));
  const double ms = median_ms([&] {
    plan.forward(input.view().address, output.view().address);
    if (options.device.is_gpu()) detail::await_default_stream(options.device.ordinal());
  });
  return static_cast<double>(input.view().bytes) / ms / 1e6;
}

}  // namespace

/// The sizes are those of two ranks in strong scaling. The last rank is the likeliest to be on another host.
RankRates measure_rates(const multi::Ranks& ranks, const RankRequest& request, const Options& options) {
  const Index points = Index{1} << request.log2_points;
  const Index block = points * kPointBytes / 4;
  const auto gbs = [&](int other) {
    return static_cast<double>(block) / swap_ms(ranks, options.device, other, block) / 1e6;
  };
  const StageRates links = {.link_gbs = gbs(ranks.size() - 1),
                            .own_gbs = gbs(0),
                            .latency_ms = swap_ms(ranks, options.device, ranks.size() - 1, kPointBytes),
                            .overlaps = options.device.is_gpu()};
  RankRates rates = {.slabs = links, .long_axis = links};
  quietly(ranks, [&] {
    if (ranks.rank() != 0) return;
    const multi::Store half = noise_share({1, points, 1, 0, points / 2}, options.device);
    const auto passes = [&](Workload workload) {
      return measure_passes(problem_of(workload, points), request.spectrum, options, half.data(), median_ms);
    };
    rates.batch_gbs = batch_gbs(problem_of(Workload::batch, points / 2), options, half);
    rates.slabs.pass_gbs = passes(Workload::slabs);
    rates.long_axis.pass_gbs = passes(Workload::long_axis);
  });
  return rates;
}

}  // namespace texfft::perf
