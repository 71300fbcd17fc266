#include <texfft/perf/record/record.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>
#include <texfft/tests/support/temporary_file.hpp>

using namespace texfft;

/// Every row that is accepted must be found when the record is compared with itself.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const test::TemporaryFile file("record", {data, size});
  const auto text = test::unless_refused([&] { return perf::compare(file.path(), file.path()); });
  if (text) test::require(text->ends_with(" 0 only in A, 0 only in B\n"));
  return 0;
}
