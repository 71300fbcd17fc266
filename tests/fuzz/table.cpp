#include <sstream>

#include <texfft/cli/formats/table.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>

using namespace texfft;

/// What is accepted must hold a number.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::istringstream file(std::string(data, size));
  const auto table = test::unless_refused([&] { return cli::read_table(file); });
  if (table) test::require(table->values.rank() == 2 && table->values.size() > 0);
  return 0;
}
