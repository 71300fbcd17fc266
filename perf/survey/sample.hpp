#pragma once

#include <string>
#include <vector>

#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/perf/record/case.hpp>

namespace texfft::perf {

/// The method of the next `steps` steps of a problem.
struct Part {
  std::size_t steps = 1;
  detail::Method method;

  bool operator==(const Part&) const = default;
};

using Parts = std::vector<Part>;

/// One way to run a case, and how long it took.
struct Sample {
  Case subject;
  Parts parts;
  double microseconds = 0;
  bool lone_graph = false;  ///< it was timed as a graph of one call, which adds a constant
  int local_bytes = 0;
};

detail::Expected<detail::Schedule> schedule_of(const Case& subject, const Parts& parts, const detail::Target& target);

/// One line of JSON.
std::string to_line(const Sample& sample);
Sample parse_sample(const std::string& line);

}  // namespace texfft::perf
