#include <texfft/perf/record/table.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>
#include <texfft/tests/support/temporary_file.hpp>

using namespace texfft;

/// Every row that is accepted must be found when the record is compared with itself.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const test::TemporaryFile file("record", {data, size});
  const auto record = test::unless_refused([&] { return perf::read_record(file.path()); });
  if (record) test::require(perf::compare(*record, *record).ends_with(" 0 only in A, 0 only in B\n"));
  return 0;
}
