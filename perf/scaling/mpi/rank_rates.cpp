#include <chrono>
#include <thread>

#include <texfft/fft/plan.hpp>
#include <texfft/multigpu/mpi/mpi_transport.hpp>
#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/scaling/mpi/probes.hpp>
#include <texfft/perf/scaling/mpi/rank_study.hpp>

namespace texfft::perf {
namespace {

namespace multi = detail::multi;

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

/// One block that goes each way between two ranks, or from a rank to itself, by the library's own transport.
class Swap {
 public:
  Swap(const multi::Ranks& ranks, Device device, int other, Index bytes)
      : device_(device),
        transport_(ranks, device),
        source_(noise_share({1, bytes / kPointBytes, 1, 0, bytes / kPointBytes}, device)),
        target_(source_.memory(), bytes),
        addresses_{source_.memory()} {
    const auto block = [&](std::size_t from, std::size_t to) {
      return multi::Transfer{from, to, {multi::Slab::input}, {multi::Slab::output}, bytes};
    };
    multi::Start start = {.sends = {block(ranks.rank(), other)}};
    if (other != ranks.rank()) start.receives = {block(other, ranks.rank())};
    stages_ = {start, multi::Wait{1}};
    transport_.reserve(stages_);
    addresses_.bind(source_.data(), target_.data());
  }

  void run() {
    transport_.call(stages_, addresses_, nullptr, [&] {
      transport_.start(0, std::get<multi::Start>(stages_.front()));
      transport_.wait(std::get<multi::Wait>(stages_.back()));
    });
    if (device_.is_gpu()) detail::await_default_stream(device_.ordinal());
  }

 private:
  Device device_;
  multi::MpiTransport transport_;
  multi::Store source_;
  multi::Store target_;
  multi::Addresses addresses_;
  multi::Stages stages_;
};

/// Between rank 0 and `other`, which may be 0.
double swap_ms(const multi::Ranks& ranks, Device device, int other, Index bytes) {
  std::optional<Swap> swap;
  quietly(ranks, [&] {
    if (ranks.rank() == 0 || ranks.rank() == other) swap.emplace(ranks, device, other - ranks.rank(), bytes);
  });
  double ms = 0;
  quietly(ranks, [&] {
    if (swap) ms = median_ms([&] { swap->run(); });
  });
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
