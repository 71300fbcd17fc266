#include <texfft/perf/survey/sample.hpp>

#include <texfft/perf/json.hpp>

namespace texfft::perf {

detail::Expected<detail::Schedule> schedule_of(const Case& subject, const Stages& stages,
                                               const detail::Target& target) {
  const detail::Steps steps = detail::decompose(problem_of(subject));
  detail::Schedule schedule = {.precision = target.precision};
  schedule.reserve(detail::Slot::staging, steps.staging_elements * target.point_bytes());
  detail::StepRange rest = steps.steps;
  for (const Stage& stage : stages) {
    const detail::Expected<detail::Schedule> own = detail::schedule_by(rest.first(stage.steps), stage.method, target);
    if (!own) return own;
    schedule.append(*own);
    rest = rest.subspan(stage.steps);
  }
  return schedule;
}

std::string to_line(const Sample& sample) {
  const Case& subject = sample.subject;
  Json stages = Json::array();
  for (const Stage& stage : sample.stages) stages.push_back({stage.steps, to_text(stage.method)});
  return dump({{"op", subject.op},
               {"precision", subject.precision},
               {"shape", subject.shape},
               {"batch", subject.batch},
               {"stages", stages},
               {"us", rounded(sample.microseconds, 4)},
               {"lone_graph", sample.lone_graph},
               {"registers", sample.registers},
               {"local_bytes", sample.local_bytes}});
}

Sample parse_sample(const std::string& line) {
  const Json json = Json::parse(line);
  Sample sample = {{json.at("op"), json.at("precision"), json.at("shape"), json.at("batch")},
                   {},
                   json.at("us"),
                   json.at("lone_graph"),
                   json.at("registers"),
                   json.at("local_bytes")};
  for (const Json& stage : json.at("stages")) {
    sample.stages.push_back({stage.at(0), detail::parse_method(stage.at(1).get<std::string>())});
  }
  return sample;
}

}  // namespace texfft::perf
