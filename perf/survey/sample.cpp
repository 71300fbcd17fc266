#include <texfft/perf/survey/sample.hpp>

#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/planner/routine.hpp>
#include <texfft/perf/record/json.hpp>

namespace texfft::perf {

detail::Expected<detail::Schedule> schedule_of(const Case& subject, const Parts& parts, const detail::Target& target) {
  const detail::Steps steps = detail::decompose(detail::graph_of(problem_of(subject)));
  detail::Schedule schedule = {.precision = target.precision};
  schedule.reserve(detail::Slot::staging, steps.staging_elements * target.point_bytes());
  detail::StepRange rest = steps.steps;
  for (const Part& part : parts) {
    const detail::Expected<detail::Schedule> own = detail::schedule_by(rest.first(part.steps), part.method, target);
    if (!own) return own;
    schedule.append(*own);
    rest = rest.subspan(part.steps);
  }
  return schedule;
}

std::string to_line(const Sample& sample) {
  const Case& subject = sample.subject;
  Json parts = Json::array();
  for (const Part& part : sample.parts) parts.push_back({part.steps, to_text(part.method)});
  return dump(tidied({{"op", subject.op},
                      {"precision", subject.precision},
                      {"shape", subject.shape},
                      {"batch", subject.batch},
                      {"interleaved", subject.interleaved},
                      {"parts", parts},
                      {"us", sample.microseconds},
                      {"lone_graph", sample.lone_graph},
                      {"local_bytes", sample.local_bytes}}));
}

Sample parse_sample(const std::string& line) {
  const Json json = Json::parse(line);
  Case subject = {json.at("op"), json.at("precision"), shape_of(json.at("shape")), integer_of(json.at("batch"))};
  subject.interleaved = json.at("interleaved");
  Parts parts;
  for (const Json& part : json.at("parts")) {
    parts.push_back(
        {static_cast<std::size_t>(integer_of(part.at(0))), detail::parse_method(part.at(1).get<std::string>())});
  }
  return {subject, parts, json.at("us"), json.at("lone_graph"), integer_of<int>(json.at("local_bytes"))};
}

}  // namespace texfft::perf
