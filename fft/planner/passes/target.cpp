#include <texfft/fft/planner/passes/target.hpp>

#include <texfft/core/text.hpp>

namespace texfft::detail {

std::vector<Method> Target::tuned(const std::vector<std::string>& signatures, Index points) const {
  std::vector<Method> methods;
  for (const std::string& signature : signatures) {
    for (const Tuning* entries : {&tuning, &built_in_tuning(limits.architecture)}) {
      const Method* method = find_method(*entries, concat(name_of(precision), " ", signature), points);
      if (method != nullptr) methods.push_back(*method);
    }
  }
  return methods;
}

void Target::skip(const Method& method, Refusal why) const {
  for (const TuningEntry& entry : tuning) {
    if (skipped == nullptr || entry.method != method) continue;
    skipped->insert(concat("the tuning entry '", entry.signature, " | ", entry.from_bits, " | ", to_text(method),
                           "' was not used: ", why.reason, "\n"));
  }
}

}  // namespace texfft::detail
