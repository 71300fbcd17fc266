#include <sstream>

#include <texfft/cli/formats/npy.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>

using namespace texfft;

/// The first byte chooses the type. Every byte after it must belong to a sample, or be spare.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size == 0) return 0;
  const std::vector<std::string> names = cli::raw_type_names();
  std::istringstream file(std::string(data + 1, size - 1));
  const Index bytes = static_cast<Index>(size) - 1;
  const std::string& name = names[static_cast<unsigned char>(data[0]) % names.size()];
  const auto header = test::unless_refused([&] { return cli::raw_header(name, bytes); });
  if (!header) return 0;
  const Index samples = header->shape.front();
  const auto read = [&](Index first, Index count) { return cli::read_npy_rows(file, *header, first, count).size(); };
  test::require(read(samples / 2, samples - samples / 2) + read(0, samples / 2) == samples);
  test::require(samples == bytes / header->element_bytes());
  return 0;
}
