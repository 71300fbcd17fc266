#pragma once

#include <functional>

#include <texfft/perf/record/statistics.hpp>
#include <texfft/perf/tune/candidates.hpp>

namespace texfft::perf {

/// What the search found for one case and twiddle source.
struct Finding {
  Case subject;
  /// `best` is `usual` unless it was clearly faster in a last run of just the two.
  detail::Method usual, best;
  /// 0 if the usual method could not be measured; `faults` then says why.
  double usual_ms = 0, best_ms = 0;
  /// Rows of methods that were wrong or failed. Their variant is the method.
  std::vector<Row> faults;
  std::string twiddles;  ///< empty if no source was named

  [[nodiscard]] bool measured() const { return usual_ms > 0; }
  [[nodiscard]] bool improved() const { return best != usual; }
  [[nodiscard]] Candidates candidates(const detail::Limits& limits) const { return {subject, limits, twiddles}; }
  /// Its case and source, run by `method`.
  [[nodiscard]] Entry entry(const detail::Method& method, const detail::Limits& limits) const;
};

/// Gives a row for each entry, in order, as `run_sweep` does.
using Measure = std::function<std::vector<Row>(const std::vector<Contest>&)>;

/// Measures once for each knob, and once more to confirm. With `sources`, each has a search and a finding of its own.
std::vector<Finding> search(const std::vector<Case>& cases, const detail::Limits& limits, const Measure& measure,
                            const std::vector<std::string>& sources = {});

/// The same on the sweep's GPU. Results are checked against the library's own in double, so cuFFT plans nothing.
std::vector<Finding> search(const std::vector<Case>& cases, const Sweep& sweep,
                            const std::vector<std::string>& sources = {});

/// The case in double by the library's own default, as a sweep's `reference`.
std::unique_ptr<Contender> plan_in_double(Case subject);

}  // namespace texfft::perf
