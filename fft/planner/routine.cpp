#include <texfft/fft/planner/routine.hpp>

#include <algorithm>

namespace texfft::detail {

std::vector<std::pair<const Schedule*, std::string_view>> schedules_of(const Section& section) {
  if (const auto* tiled = std::get_if<OverlapSave>(&section.work)) {
    return {{&tiled->convolve, "launch"}, {&tiled->transform_filters, "the filter's launch"}};
  }
  const auto* causal = std::get_if<CausalSchedule>(&section.work);
  return {{causal != nullptr ? &causal->schedule : &section.schedule, "launch"}};
}

Index Routine::workspace_bytes() const {
  Index most = 0;
  for (const Section& section : sections)
    most = std::max(most, schedules_of(section)[0].first->region_start(Slot::count));
  return array_bytes + most;
}

std::string Routine::describe() const {
  std::string text = sections.empty() ? "nothing to compute\n" : "";
  for (const Section& section : sections) {
    if (!section.arrays.output.kept) text += section.remark + schedules_of(section)[0].first->describe();
  }
  return text + remark;
}

}  // namespace texfft::detail
