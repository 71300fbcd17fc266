#include <algorithm>

#include <texfft/lut/catalogue.hpp>
#include <texfft/perf/suites/suites.hpp>
#include <texfft/tests/fuzz/fuzz.hpp>
#include <texfft/tests/support/temporary_file.hpp>

using namespace texfft;

/// The first line is a twiddle source or a range of them, in which a leading @ stands for a file of the other lines.
/// A source that is accepted must keep its name, and none of the name's text may reach the kernel.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  if (text.find('/') != std::string::npos) return 0;  // it could name any file on the machine
  const std::size_t end = std::min(text.find('\n'), size);
  const test::TemporaryFile file("source.cuh", text.substr(end));
  const std::string range = text.starts_with('@') ? file.path() + text.substr(1, end - 1) : text.substr(0, end);
  const auto names = test::unless_refused([&] { return perf::expand_sources({range}); });
  for (const std::string& name : names.value_or(std::vector<std::string>{})) {
    const auto source = test::unless_refused([&] { return detail::find_source(name); });
    if (!source) continue;
    test::require(source->name == name);
    if (name.find(':') != std::string::npos)
      test::require(source->more_arguments.find_first_not_of(", -0123456789") == std::string::npos);
  }
  return 0;
}
