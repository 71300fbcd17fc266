#include <texfft/perf/contenders/contender.hpp>

#include <algorithm>
#include <cmath>

namespace texfft::perf {

std::unique_ptr<Contender> contender_of(Run run, const Costs& costs, Run prepare, Run finish) {
  return std::make_unique<Contender>(std::move(run), [costs] { return costs; }, std::move(prepare), std::move(finish));
}

double error_limit(const Row& row) {
  // A source that is further off than this is broken, and must not excuse itself.
  constexpr double kLargestTableError = 1e-3;
  const double stages = std::log2(static_cast<double>(product(row.subject.shape)));
  const double rounding = row.subject.precision == Precision::f32 ? 4e-6 : 8e-15;
  const double table = row.costs.table ? std::min(kLargestTableError, row.costs.table->error) : 0;
  return row.repeats() * (rounding + stages * table + (stages + 2) * row.costs.narrowing);
}

}  // namespace texfft::perf
