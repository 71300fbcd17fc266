#include <algorithm>
#include <sstream>

#include <texfft/cli/formats/npy.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>

using namespace texfft;

namespace {

cli::Array read_all(std::istream& stream) {
  const cli::NpyHeader header = cli::read_npy_header(stream);
  return cli::read_npy_rows(stream, header, 0, header.shape.empty() ? 0 : header.shape.front());
}

}  // namespace

/// What is accepted must come back the same once it is written.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::istringstream file(std::string(data, size));
  const auto array = test::unless_refused([&] { return read_all(file); });
  if (!array) return 0;
  std::stringstream written;
  written << cli::npy_header(array->shape(), array->type());
  cli::write_npy_share(written, array->shape(), cli::all_of(array->shape()), *array);
  const cli::Array again = read_all(written);
  test::require(again.shape() == array->shape() && std::ranges::equal(again.as<char>(), array->as<char>()));
  return 0;
}
