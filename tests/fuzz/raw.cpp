#include <sstream>

#include <texfft/cli/formats/raw.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>

using namespace texfft;

/// The first byte chooses the type. Every byte after it must belong to a sample, or be spare.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size == 0) return 0;
  const std::vector<std::string> names = cli::raw_type_names();
  std::istringstream file(std::string(data + 1, size - 1));
  auto reader = test::unless_refused(
      [&] { return cli::RawReader(file, names[static_cast<unsigned char>(data[0]) % names.size()]); });
  if (!reader) return 0;
  const Index half = reader->samples() / 2;
  test::require(reader->read(half, reader->samples() - half).size() + reader->read(0, half).size() ==
                reader->samples());
  test::require((static_cast<Index>(size) - 1 - reader->spare_bytes()) % reader->samples() == 0);
  return 0;
}
