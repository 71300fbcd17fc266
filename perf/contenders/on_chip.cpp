#include <texfft/perf/contenders/library.hpp>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/perf/arrays/kernels.hpp>

namespace texfft::perf {
namespace {

/// The first measured 2.2 times as fast as the planner's shape. In the others a thread that reads a table does not
/// spill, since the study would otherwise time spills.
constexpr const char* kShapes = R"(
f32 complex rows 6     | 0 | 6 p16 t128 r6 ahead4096
f32 complex rows n360  | 0 | 18.20/8 t160 r4 ahead4096
f32 complex rows n1000 | 0 | 10.10.10/3 t320 r3 ahead4096
f32 complex rows n3000 | 0 | 10.30.10/1 t128 r4 ahead4096
f32 complex rows n6000 | 0 | 10.10.6.10/1 t320 r2 ahead4096
)";

/// The threads of a multiprocessor at 128 registers each.
constexpr int kResidentThreads = 512;

/// The regime's own shapes, the best first. The cost model's are for a trip through memory that serves all the repeats.
std::vector<detail::Method> own_methods(detail::StepRange steps, detail::Target target) {
  const Index length = steps.front().algorithm.transformed;
  std::vector<detail::Method> methods;
  if (detail::is_power_of_two(length)) {  // as `texfft tune` finds on an H100: 256 bytes a thread save exchanges
    const auto points = static_cast<int>(std::clamp<Index>(length / 4, 2, 256 / target.point_bytes()));
    const auto threads = static_cast<int>(std::clamp<Index>(length / points, 64, 1024));
    methods.push_back({{.legs = detail::in_one_leg({length}), .points = points, .threads = threads, .residents = 8}});
  }
  target.limits.slowness.dram /= kOnChipTransforms;
  target.limits.slowness.l2 /= kOnChipTransforms;
  const auto chain = [&](const detail::Method& layout) { return chain_of(steps, layout); };
  for (const auto& priced : best_layouts({{{detail::in_one_leg({length})}}}, chain, target))
    methods.push_back(priced.method);
  for (detail::Method& method : methods) {
    method[0].residents = std::clamp(kResidentThreads / method[0].threads, 1, method[0].residents);
    method[0].ahead_kib = 4096;
  }
  return methods;
}

}  // namespace

detail::Schedule plan_on_chip(const detail::Steps& all, const detail::Target& target) {
  const detail::StepRange steps = all.steps;
  static const detail::Tuning shapes = detail::parse_tuning(kShapes);
  std::vector<detail::Method> methods;
  for (const detail::Tuning* tuning : {&target.tuning, &shapes}) {
    for (const std::string& chain : signatures_of(steps)) {
      const std::string signature = detail::concat(detail::name_of(target.precision), " ", chain);
      const detail::Method* method = find_method(*tuning, signature, points_of(steps.front()));
      if (method != nullptr && !method->empty()) methods.push_back(*method);  // an empty one is the file's `default`
    }
  }
  std::ranges::move(own_methods(steps, target), std::back_inserter(methods));
  for (const detail::Method& method : methods) {
    detail::Expected<detail::Schedule> schedule = schedule_by(steps, method, target);
    if (!schedule || lengths_of(method).size() > 1 || schedule->launches.front().chirp_length > 0) continue;
    schedule->precision = target.precision;
    schedule->transform_policy = "perf::RepeatedTransform";
    const detail::KernelSource policy = kernel_source("on_chip.cuh", "");
    schedule->includes.push_back(policy.includes.front());
    schedule->extra_headers = policy.extra_headers;
    return *schedule;
  }
  throw Unsupported("the on-chip regime needs a length that one block transforms in one pass, with its own radices");
}

}  // namespace texfft::perf
