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
Json world_of(const multi::Ranks& ranks, const RankRequest& request, const Options& options) {
  struct Seat {
    int host;
    std::array<int, 3> pci;
    int cores;
  };
  Seat own = {.host = ranks.host(), .cores = static_cast<int>(std::thread::hardware_concurrency())};
  Json world = {{"ranks", ranks.size()},
                {"mpi", multi::mpi_version()},
                {"log2_points", request.log2_points},
                {"spectrum", request.spectrum == Spectrum::natural ? "natural" : "transposed"}};
  if (request.chunks > 0) world["chunks"] = request.chunks;
  if (!options.device.is_gpu()) world["threads"] = options.threads;
  ranks.together([&] {
    if (!options.device.is_gpu()) return;
    cudaDeviceProp gpu{};
    detail::check(cudaGetDeviceProperties(&gpu, options.device.ordinal()), "asking about a GPU");
    own.pci = {gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID};
    world["cuda_aware"] = multi::mpi_is_cuda_aware();
  });
  std::vector<Seat> seats(ranks.size());
  MPI_Allgather(&own, sizeof(Seat), MPI_BYTE, seats.data(), sizeof(Seat), MPI_BYTE, ranks.communicator());

  std::map<int, int> threads;
  std::set<std::pair<int, std::array<int, 3>>> gpus;
  bool shared = false;
  for (const Seat& seat : seats) {
    const bool crowded = (threads[seat.host] += options.threads) > seat.cores;
    shared |= options.device.is_gpu() ? !gpus.emplace(seat.host, seat.pci).second : crowded;
  }
  world.update({{"hosts", threads.size()}, {"shared_device", shared}});
  return world;
}

Json rates_json(const RankRates& rates) {
  return {{"batch_gbs", rates.batch_gbs},
          {"slab_pass_gbs", rates.slabs.pass_gbs},
          {"long_pass_gbs", rates.long_axis.pass_gbs},
          {"link_gbs", rates.slabs.link_gbs},
          {"own_gbs", rates.slabs.own_gbs},
          {"latency_ms", rates.slabs.latency_ms}};
}

double prediction(const Problem& problem, const std::optional<multi::Slabs>& slabs, const RankRates& rates, int ranks) {
  if (slabs) return modelled_ms(*slabs, problem.shape.size() > 1 ? rates.slabs : rates.long_axis);
  const Index points = detail::ceil_div(problem.batch, ranks) * detail::product_of(problem.shape);
  return ms_for(points * Index{sizeof(std::complex<float>)}, rates.batch_gbs);
}

Json untimed(Status status, const std::string& reason) { return {{"status", word_for(status)}, {"reason", reason}}; }

/// A row's status and figures.
Json measure(const Problem& problem, const multi::Ranks& ranks, const RankRequest& request, const Options& options,
             const std::optional<RankRates>& rates) {
  const Device device = options.device;
  multi::RankJob job(problem, ranks.communicator(), options, request.spectrum, request.chunks);
  const std::optional<multi::Slabs> slabs = job.slabs();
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
  const double error = probe_error(ranks, problem, job.output_share(), output.data(), device);
  if (!(error <= kErrorLimit)) return untimed(Status::wrong, detail::concat("its error is about ", error));
  for (double ms = 0; ms < kWarmUpMs;) ms += sample_ms(Only::everything);
  std::vector<double> whole;
  std::vector<double> compute;
  std::vector<double> exchange;
  for (int sample = 0; sample < request.samples; ++sample) {
    whole.push_back(sample_ms(Only::everything));
    compute.push_back(slabs ? sample_ms(Only::compute) : whole.back());
    exchange.push_back(slabs ? sample_ms(Only::exchange) : 0);
  }

  Json row = {{"status", word_for(Status::ok)},
              {"ms", timing_json({.method = Method::host_clock, .samples = whole})},
              {"compute_ms", quartiles(compute).median},
              {"exchange_ms", quartiles(exchange).median},
              {"overlap_ms", quartiles(compute).median + quartiles(exchange).median - quartiles(whole).median},
              {"error", error}};
  if (slabs) row["exchange"] = slabs->reads_peers ? "reads" : slabs->exposed ? "ipc-copies" : "messages";
  if (slabs && !slabs->reads_peers) row["chunks"] = slabs->chunks;
  if (rates && ranks.rank() == 0) row["modelled_ms"] = prediction(problem, slabs, *rates, ranks.size());
  return row;
}

}  // namespace

Json run_rank_study(const multi::Ranks& ranks, RankRequest request, const Options& options) {
  if (request.log2_points == 0) request.log2_points = options.device.is_gpu() ? kGpuLog2Points : kCpuLog2Points;
  ranks.agree({multi::choice("the kind of device", options.device.is_gpu()),
               multi::choice("the size", request.log2_points), multi::choice("the spectrum", request.spectrum),
               multi::choice("the number of chunks", request.chunks),
               multi::choice("the number of samples", request.samples),
               multi::choice("the number of threads", options.threads)});
  std::optional<detail::DeviceGuard> current;
  ranks.together([&] { current.emplace(options.device); });
  Json world = world_of(ranks, request, options);
  std::optional<RankRates> rates;
  if (ranks.size() > 1 && world["shared_device"] == false) {
    rates = measure_rates(ranks, request, options);
    world["rates"] = rates_json(*rates);
  }

  const Index points = Index{1} << request.log2_points;
  Json rows;
  for (const bool weak : {false, true}) {
    for (const Workload workload : kWorkloads) {
      const Problem problem = problem_of(workload, weak ? points / kWeakFraction * ranks.size() : points);
      rows.push_back({{"workload", name_of(workload)},
                      {"scaling", weak ? "weak" : "strong"},
                      {"shape", problem.shape},
                      {"batch", problem.batch}});
      try {
        rows.back().update(measure(problem, ranks, request, options, rates));
      } catch (const Error& error) {
        rows.back().update(untimed(Status::failed, error.what()));
      }
    }
  }
  return tidied({{"world", Json::array({world})}, {"workloads", rows}});
}

}  // namespace texfft::perf
