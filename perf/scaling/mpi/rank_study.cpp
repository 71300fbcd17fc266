#include <texfft/perf/scaling/mpi/rank_study.hpp>

#include <array>
#include <map>
#include <set>
#include <thread>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/multigpu/mpi/rank_job.hpp>
#include <texfft/perf/counters/timing.hpp>
#include <texfft/perf/scaling/mpi/probes.hpp>

namespace texfft::perf {
namespace {

using detail::Direction;
using multi::Only;

constexpr int kGpuLog2Points = 27;
constexpr int kCpuLog2Points = 24;
constexpr Index kWeakFraction = 8;
/// Right results are near 2e-7, and two probes estimate that within a factor of a few.
constexpr double kErrorLimit = 2e-6;
/// Long enough for an idle GPU's clocks to rise.
constexpr double kWarmUpMs = 30;

/// A launcher may show each rank its own GPU as number 0, so GPUs are told apart by their PCI addresses.
World world_of(const multi::Ranks& ranks, const Options& options) {
  struct Seat {
    int host;
    std::array<int, 3> pci;
    int cores;
  };
  Seat own = {.host = ranks.host(), .cores = static_cast<int>(std::thread::hardware_concurrency())};
  World world = {.ranks = ranks.size(), .threads = options.threads, .mpi = multi::mpi_version()};
  ranks.together([&] {
    if (!options.device.is_gpu()) return;
    cudaDeviceProp gpu{};
    detail::check(cudaGetDeviceProperties(&gpu, options.device.ordinal()), "asking about a GPU");
    own.pci = {gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID};
    world.cuda_aware = multi::mpi_is_cuda_aware();
  });
  std::vector<Seat> seats(ranks.size());
  MPI_Allgather(&own, sizeof(Seat), MPI_BYTE, seats.data(), sizeof(Seat), MPI_BYTE, ranks.communicator());

  std::map<int, int> threads;
  std::set<std::pair<int, std::array<int, 3>>> gpus;
  for (const Seat& seat : seats) {
    const bool crowded = (threads[seat.host] += options.threads) > seat.cores;
    world.shared_device |= options.device.is_gpu() ? !gpus.emplace(seat.host, seat.pci).second : crowded;
  }
  world.hosts = static_cast<int>(threads.size());
  return world;
}

void measure(RankRow& row, const multi::Ranks& ranks, const RankRequest& request, const Options& options) {
  const Device device = options.device;
  multi::RankJob job(row.problem, ranks.communicator(), options, request.spectrum, request.chunks);
  row.slabs = job.slabs();
  multi::Store input(multi::memory_on(device));
  multi::Store output(input.memory());
  ranks.together([&] {
    input = noise_share(job.input_share(), device);
    output.reserve(job.output_share().elements() * static_cast<Index>(sizeof(std::complex<float>)));
  });
  // The ranks agree on errors before and after, which also starts them together. Nothing collective is timed.
  const auto sample_ms = [&](Only only) {
    double ms = 0;
    ranks.together([&] {
      const Stopwatch stopwatch;
      job.enqueue(Direction::forward, input.data(), output.data(), nullptr, {}, only);
      if (device.is_gpu()) detail::await_default_stream(device.ordinal());
      ms = stopwatch.ms();
    });
    MPI_Allreduce(MPI_IN_PLACE, &ms, 1, MPI_DOUBLE, MPI_MAX, ranks.communicator());
    return ms;
  };

  job.run(Direction::forward, input.data(), output.data());
  row.error = probe_error(ranks, row.problem, job.output_share(), output.data(), device);
  if (!(row.error <= kErrorLimit)) {
    row.status = Status::wrong;
    row.reason = detail::concat("its error is about ", row.error);
    return;
  }
  for (double ms = 0; ms < kWarmUpMs;) ms += sample_ms(Only::everything);
  std::vector<double> compute;
  std::vector<double> exchange;
  for (int sample = 0; sample < request.samples; ++sample) {
    row.samples.push_back(sample_ms(Only::everything));
    compute.push_back(row.slabs ? sample_ms(Only::compute) : row.samples.back());
    exchange.push_back(row.slabs ? sample_ms(Only::exchange) : 0);
  }
  row.compute_ms = quartiles(compute).median;
  row.exchange_ms = quartiles(exchange).median;
}

double prediction(const RankRow& row, const RankRates& rates, int ranks) {
  if (row.slabs) return modelled_ms(*row.slabs, row.workload == Workload::slabs ? rates.slabs : rates.long_axis);
  const Index points = detail::ceil_div(row.problem.batch, ranks) * detail::product_of(row.problem.shape);
  return static_cast<double>(points * sizeof(std::complex<float>)) / rates.batch_gbs / 1e6;
}

}  // namespace

RankStudy run_rank_study(const multi::Ranks& ranks, RankRequest request, const Options& options) {
  if (request.log2_points == 0) request.log2_points = options.device.is_gpu() ? kGpuLog2Points : kCpuLog2Points;
  ranks.agree({multi::choice("the kind of device", options.device.is_gpu()),
               multi::choice("the size", request.log2_points), multi::choice("the spectrum", request.spectrum),
               multi::choice("the number of chunks", request.chunks),
               multi::choice("the number of samples", request.samples),
               multi::choice("the number of threads", options.threads)});
  std::optional<detail::DeviceGuard> current;
  ranks.together([&] { current.emplace(options.device); });
  RankStudy study = {request, world_of(ranks, options)};
  if (ranks.size() > 1 && !study.world.shared_device) study.rates = measure_rates(ranks, request, options);

  const Index points = Index{1} << request.log2_points;
  for (const bool weak : {false, true}) {
    for (const Workload workload : kWorkloads) {
      const Problem problem = problem_of(workload, weak ? points / kWeakFraction * ranks.size() : points);
      RankRow& row = study.rows.emplace_back(RankRow{workload, weak, problem});
      try {
        measure(row, ranks, request, options);
      } catch (const Error& error) {
        row.status = Status::failed;
        row.reason = error.what();
      }
      if (study.rates && ranks.rank() == 0) row.modelled_ms = prediction(row, *study.rates, ranks.size());
    }
  }
  return study;
}

}  // namespace texfft::perf
