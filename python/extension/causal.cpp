#include "causal.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <texfft/conv/causal/plan.hpp>

#include "bound_job.hpp"

namespace texfft::python {
namespace {

using detail::kCausalArrays;

/// For each array of `detail::CausalArray`, or nothing where there is none.
template <class T>
using ByArray = std::array<std::optional<T>, kCausalArrays>;

/// The input of its calls is a CausalCall, which names all the arrays.
Job causal_job(const detail::CausalProblem& problem, const Options& options) {
  const auto plan = std::make_shared<const detail::CausalPlan>(problem, options);
  const auto run = [plan](const Call& call) {
    plan->run(*static_cast<const detail::CausalCall*>(call.input), call.stream, call.workspace);
  };
  return {run, [plan] { return plan->describe(); }, {}, plan->workspace_bytes(), kSharedBytes};
}

/// `shape` is the batch, the channels, the length and the taps.
BoundJob causal(const std::array<Index, 4>& shape, bool is_double, const ByArray<int>& formats, int gpu,
                const std::string& twiddles) {
  detail::CausalProblem problem = {shape[0], shape[1], shape[2], shape[3], is_double ? Precision::f64 : Precision::f32};
  for (int i = 0; i < kCausalArrays; ++i) {
    if (const auto& format = formats[i]) problem.formats[i] = static_cast<ElementFormat>(*format);
  }
  return BoundJob({Device::gpu(gpu), {}, twiddles},
                  [&](const Where& where) { return causal_job(problem, options_of(where)); });
}

/// An array is its address, and its strides along the batch and the channels.
void run_causal(const BoundJob& bound, const ByArray<std::array<Index, 3>>& arrays, std::uintptr_t workspace,
                std::uintptr_t stream) {
  detail::CausalCall call;
  for (int i = 0; i < kCausalArrays; ++i) {
    const auto [address, batch_stride, channel_stride] = arrays[i].value_or(std::array<Index, 3>{});
    call[i] = {reinterpret_cast<void*>(address), batch_stride, channel_stride};
  }
  detail::drop_what_graphs_left();
  const Unlocked unlocked;
  bound.job->run({.input = &call,
                  .stream = reinterpret_cast<Stream>(stream),
                  .workspace = {reinterpret_cast<void*>(workspace), bound.job->workspace_bytes}});
}

}  // namespace

void define_causal(nanobind::module_& module) {
  module.def("causal", causal);
  module.def("run_causal", run_causal);
}

}  // namespace texfft::python
