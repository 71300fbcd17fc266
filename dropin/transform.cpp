#include <texfft/dropin/transform.hpp>

#include <algorithm>

#include <texfft/dropin/status.hpp>
#include <texfft/fft/arrays.hpp>
#include <texfft/fft/executor.hpp>
#include <texfft/fft/planner/planner.hpp>
#include <texfft/fft/program.hpp>

namespace texfft::detail::dropin {
namespace {

Options lending(Device device) { return {.device = device, .workspace = WorkspaceOwner::caller}; }

std::size_t planned_bytes(const std::optional<Problem>& problem) {
  if (!problem) return 0;
  const Options options = lending(current_device());
  const Steps steps = decompose(*problem, radices_for(options));
  return plan_transform(steps, target_for(steps.precision, options)).region_start(Slot::count);
}

Reach bytes_of(const View& view, ElementType type) {
  const Reach reach = reach_of(view.shape, view.strides, "array");
  const auto bytes = static_cast<Index>(type.bytes());
  return {reach.begin * bytes, reach.end * bytes};
}

}  // namespace

Device current_device() {
  const Device device = Device::automatic().resolved();
  if (!device.is_gpu()) fail(CUFFT_INTERNAL_ERROR, "there is no GPU that CUDA can use");
  return device;
}

std::size_t estimate_work_bytes(const Problems& problems) {
  return std::max(planned_bytes(problems.apart), planned_bytes(problems.in_place));
}

Transform::Transform(const Request& request)
    : request_(request),
      problems_(problems_of(request)),
      apart_(problems_.apart, lending(current_device())),
      work_bytes_(std::max(apart_.workspace_bytes(), planned_bytes(problems_.in_place))),
      input_bytes_(bytes_of(arrays_of(problems_.apart).input, input_type(problems_.apart))),
      output_bytes_(bytes_of(arrays_of(problems_.apart).output, output_type(problems_.apart))) {}

void Transform::run(const void* input, void* output, Direction direction, Stream stream, void* work_area) {
  if (kind() != Kind::complex) direction = kind() == Kind::real_to_complex ? Direction::forward : Direction::inverse;
  const Index gap = reinterpret_cast<std::intptr_t>(output) - reinterpret_cast<std::intptr_t>(input);
  if (gap == 0 && problems_.in_place) {
    call(in_place_plan(), input, output, direction, stream, work_area);
    return calls_in_place_.count(request_, *problems_.in_place);
  }
  if (input_bytes_.begin < gap + output_bytes_.end && gap + output_bytes_.begin < input_bytes_.end) {
    call_on_a_copy(input, output, direction, stream, work_area);
  } else {
    call(apart_, input, output, direction, stream, work_area);
  }
  calls_apart_.count(request_, problems_.apart);
}

void Transform::call(const Plan& plan, const void* input, void* output, Direction direction, Stream stream,
                     void* area) {
  const Addresses addresses = {input, output, area};
  if (std::ranges::count(accepted_, addresses) > 0)
    return executor_of(plan).run_again({input, output, area, stream, direction});
  const bool lends = plan.workspace_bytes() <= work_bytes_;
  const WorkspaceView lent = lends ? WorkspaceView{area, work_bytes_} : WorkspaceView{};
  direction == Direction::forward ? plan.forward(input, output, stream, lent)
                                  : plan.inverse(input, output, stream, lent);
  if (lends) accepted_[accepted_calls_++ % accepted_.size()] = addresses;
}

/// For arrays that overlap in a way that no plan serves. Few programs do that, so the copy is no part of the work area.
void Transform::call_on_a_copy(const void* input, void* output, Direction direction, Stream stream, void* area) {
  const OnDevice current(device());
  const auto bytes = static_cast<std::size_t>(input_bytes_.end - input_bytes_.begin);
  if (!input_copy_) input_copy_.emplace(device(), bytes, WorkspaceOwner::plan);
  input_copy_->use({}, stream, [&](void* copy) {
    const std::byte* first = static_cast<const std::byte*>(input) + input_bytes_.begin;
    check(cudaMemcpyAsync(copy, first, bytes, cudaMemcpyDefault, stream), "copying the input");
    call(apart_, static_cast<std::byte*>(copy) - input_bytes_.begin, output, direction, stream, area);
  });
}

const Plan& Transform::in_place_plan() {
  if (in_place_) return *in_place_;
  const Plan plan(*problems_.in_place, lending(device()));
  // A GPU with no room for a cluster gets another schedule than the one that the work area was sized for.
  return in_place_.emplace(plan.workspace_bytes() <= work_bytes_ ? plan : Plan(plan.problem(), {.device = device()}));
}

}  // namespace texfft::detail::dropin
