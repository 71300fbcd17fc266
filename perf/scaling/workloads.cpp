#include <texfft/perf/scaling/workloads.hpp>

#include <texfft/core/factors.hpp>

namespace texfft::perf {
namespace {

constexpr Index kBatchLength = 4096;

Shape box_of(Index points) {
  Shape box(3, 1);
  const std::vector<Index> primes = detail::prime_factors(points);
  for (auto prime = primes.rbegin(); prime != primes.rend(); ++prime) *std::ranges::min_element(box) *= *prime;
  std::ranges::sort(box, std::greater());
  return box;
}

}  // namespace

Problem problem_of(Workload workload, Index points) {
  if (workload == Workload::batch) return {.shape = {kBatchLength}, .batch = points / kBatchLength};
  return {.shape = workload == Workload::slabs ? box_of(points) : Shape{points}};
}

}  // namespace texfft::perf
