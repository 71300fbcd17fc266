#pragma once

#include <functional>

#include <texfft/perf/survey/sample.hpp>

namespace texfft::perf {

struct Survey {
  std::uint64_t seed = 1;
  int each = 12;        ///< ways to run a case, at most
  double slack = 1.3;   ///< how many times the cheapest's a way's cost may be in the model
  double seconds = 60;  ///< after which no more cases are begun
};

/// The model's choice for the case, then others that it cannot rule out.
std::vector<Parts> ways_to_survey(const Case& subject, const Survey& survey, const detail::Target& target);

/// Checks and times those ways on GPU 0. A way that is wrong or fails is reported on the standard error stream.
void measure(const std::vector<Case>& cases, const Survey& survey, const std::function<void(const Sample&)>& on_sample);

}  // namespace texfft::perf
