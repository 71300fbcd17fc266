#include <texfft/perf/suites/suites.hpp>

#include <optional>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/lut/catalogue.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

constexpr long kMostInRange = 64;

/// What is no range is left for `find_source` to judge.
std::vector<std::string> expand(const std::string& name) {
  const std::string stem = name.substr(0, name.rfind(':') + 1);
  const std::string range = name.substr(stem.size());
  const std::size_t dots = range.find("..");
  if (stem.empty() || dots == std::string::npos) return {name};
  const std::optional<long> first = detail::integer_in(range.substr(0, dots));
  const std::optional<long> last = detail::integer_in(range.substr(dots + 2));
  if (!first || !last) return {name};

  const bool doubles = !stem.ends_with(".cuh:");
  if (doubles) {
    for (const long end : {*first, *last}) detail::find_source(concat(stem, end));
  }
  if (*last < *first || (!doubles && *last - *first >= kMostInRange)) {
    throw InvalidArgument(
        concat("twiddle source '", name, "': a range rises, through at most ", kMostInRange, " values"));
  }
  std::vector<std::string> names;
  for (long value = *first; value <= *last; value += doubles ? value : 1) names.push_back(concat(stem, value));
  return names;
}

}  // namespace

std::vector<std::string> expand_sources(const std::vector<std::string>& names) {
  std::vector<std::string> all;
  for (const std::string& name : names) {
    for (std::string& one : expand(name)) all.push_back(std::move(one));
  }
  return all;
}

}  // namespace texfft::perf
