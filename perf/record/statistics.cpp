#include <texfft/perf/record/statistics.hpp>

#include <algorithm>
#include <cmath>

namespace texfft::perf {

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

Quartiles quartiles(std::vector<double> samples) {
  std::ranges::sort(samples);
  return {quantile(samples, 0.25), quantile(samples, 0.5), quantile(samples, 0.75)};
}

bool differ(const Quartiles& a, const Quartiles& b, double floor) {
  const auto [fast, slow] = std::minmax(a.median, b.median);
  return slow / fast - 1 > std::max(floor, a.spread() + b.spread());
}

}  // namespace texfft::perf
