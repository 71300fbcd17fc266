#include <texfft/perf/suites/plans.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>
#include <texfft/tests/support/temporary_file.hpp>

using namespace texfft;

/// Each plan that is accepted must get a contest, or be refused for its size.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const test::TemporaryFile file("plans", {data, size});
  const auto plans = test::unless_refused([&] { return perf::read_plans(file.path()); });
  if (!plans) return 0;
  const auto contests = test::unless_refused([&] { return perf::contests_of(*plans, Device::cpu()); });
  if (contests) test::require(contests->size() == plans->size());
  return 0;
}
