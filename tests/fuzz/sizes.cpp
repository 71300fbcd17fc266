#include <texfft/perf/record/case.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>

using namespace texfft;

/// What is accepted must come back the same once it is printed.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const auto shapes = test::unless_refused([&] { return perf::parse_shapes({data, size}); });
  for (const Shape& shape : shapes.value_or(std::vector<Shape>{})) {
    test::require(perf::product(shape) > 0 && perf::parse_shapes(perf::size_text(shape)) == std::vector(1, shape));
  }
  return 0;
}
