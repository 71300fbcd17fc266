#include <texfft/perf/contenders/on_chip.hpp>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/perf/device/shapes.cuh>

namespace texfft::perf {
namespace {

using detail::Method;

constexpr const char* kMeasured = R"(
f32 complex rows 6 | 0 | 6 p16 t128 r6 ahead4096
f32 complex rows 7 | 0 | 7 p32 t64 r8 ahead4096
f32 complex rows 8 | 0 | 8 p32 t64 r8 ahead4096
f32 complex rows 9 | 0 | 9 p32 t64 r8 ahead4096
f32 complex rows 10 | 0 | 10 p32 t64 r8 ahead4096
f32 complex rows 11 | 0 | 11 p32 t64 r8 ahead4096
f32 complex rows 12 | 0 | 12 p32 t128 r4 ahead4096
f32 complex rows 13 | 0 | 13 p32 t256 r2 ahead4096
f32 complex rows 14 | 0 | 14 p32 t512 r1 ahead4096
f32 complex rows n1000 | 0 | 10.10.10/3 t320 r3 ahead4096
f32 complex rows n3000 | 0 | 10.30.10/1 t128 r4 ahead4096
f64 complex rows 6 | 0 | 6 p16 t64 r8 ahead4096
f64 complex rows 7 | 0 | 7 p16 t64 r8 ahead4096
f64 complex rows 8 | 0 | 8 p16 t64 r8 ahead4096
f64 complex rows 9 | 0 | 9 p16 t64 r8 ahead4096
f64 complex rows 10 | 0 | 10 p16 t64 r8 ahead4096
f64 complex rows 12 | 0 | 12 p16 t256 r2 ahead4096
)";

/// The cost model's single passes, when a trip through memory serves all the repeats.
detail::PricedMethods modelled(detail::StepRange steps, detail::Target target) {
  target.limits.slowness.dram /= kOnChipTransforms;
  target.limits.slowness.l2 /= kOnChipTransforms;
  const Method layout = {{.legs = {{{.length = steps.front().algorithm.transformed}}}}};
  return best_layouts({layout}, [&](const Method& one) { return chain_of(steps, one); }, target);
}

}  // namespace

detail::Schedule on_chip_schedule(detail::StepRange steps, const detail::Target& target) {
  static const detail::Tuning measured = detail::parse_tuning(kMeasured);
  std::vector<Method> methods;
  for (const detail::Tuning* tuning : {&target.tuning, &measured}) {
    for (const std::string& chain : signatures_of(steps)) {
      const std::string signature = detail::concat(detail::name_of(target.precision), " ", chain);
      if (const Method* method = find_method(*tuning, signature, points_of(steps.front()))) methods.push_back(*method);
    }
  }
  for (const auto& priced : modelled(steps, target)) methods.push_back(priced.method);
  for (const Method& method : methods) {
    detail::Expected<detail::Schedule> schedule = schedule_by(steps, method, target);
    if (!schedule || lengths_of(method).size() > 1 || schedule->launches.front().chirp_length > 0) continue;
    schedule->precision = target.precision;
    return *schedule;
  }
  throw Unsupported("the on-chip regime needs a length that one block transforms in one pass, with its own radices");
}

}  // namespace texfft::perf
