#include <texfft/fft/executor.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// Only the hook knows how far its array reaches, so the first byte stands for it.
constexpr Operand kHookArray = {"array of a hook", {Precision::f32, Domain::real, ElementFormat::i8}, {0, 1}};

std::unique_ptr<Engine> made(const Executor::Maker& make, const Options& options) {
  const Planning planning(options.device);
  return make(options);
}

}  // namespace

Operand operand_of(std::string_view role, ElementType type, const View& view) {
  return {role, type, reach_of(view.shape, view.strides, role)};
}

std::size_t chirp_bytes(const Steps& steps) {
  Index points = 0;
  for (const Step& step : steps.steps) {
    if (step.algorithm.bluestein) points += 2 * step.algorithm.points + step.algorithm.transformed;
  }
  return points * ElementType{steps.precision, Domain::complex}.bytes();
}

std::unique_ptr<Engine> make_engine(const Steps& steps, const Options& options) {
  return options.device.is_gpu() ? make_gpu_engine(steps, options) : make_cpu_engine(steps, options);
}

Executor::Executor(Signature signature, const Options& options, const Maker& make)
    : signature_(std::move(signature)),
      options_(resolved(options)),
      engine_(element_count(signature_.output_shape) > 0 ? made(make, options_) : nullptr),
      workspace_(device(), engine_ ? engine_->workspace_bytes() : 0, options.workspace) {}

void Executor::run(Call call, InputPointer input, OutputPointer output, WorkspaceView lent,
                   const SideInputs& side) const {
  const DeviceGuard current(context_);
  signature_.input.check(input, device(), call.stream);
  signature_.output.check(output, device(), call.stream);
  const PortValues values = checked_values(side, call.stream);
  if (!engine_) return;
  if (input.address != output.address) {
    check_apart(signature_.input, input.address, signature_.output, output.address);
  } else if (!signature_.in_place) {
    throw InvalidArgument("the output is the input, but the plan was not made with Placement::in_place");
  }
  check_apart_from(side, signature_.output, output.address);
  if (lent.address != nullptr) {
    const Operand scratch = workspace_operand(std::min(lent.bytes, workspace_bytes()));
    check_apart(signature_.input, input.address, scratch, lent.address);
    check_apart(signature_.output, output.address, scratch, lent.address);
    check_apart_from(side, scratch, lent.address);
  }
  call.values = &values;
  call.input = input.address;
  call.output = output.address;
  call.scale *= signature_.scale;
  workspace_.use(lent, call.stream, [&](void* scratch) {
    call.workspace = scratch;
    engine_->run(call);
  });
}

void Executor::run_again(const Call& call) const {
  const DeviceGuard current(context_);
  if (engine_) engine_->run(call);
}

PortValues Executor::checked_values(const SideInputs& side, Stream stream) const {
  PortValues values = signature_.values;
  if (signature_.factors) {
    signature_.factors->check(side.factors, device(), stream);
    values.multiplier = values.framing.window = side.factors.address;
  }
  if (side.hooks == nullptr) return values;
  static_assert(std::tuple_size_v<decltype(side.hooks->arrays)> == kHookArguments);
  for (const void* array : side.hooks->arrays) {
    if (array != nullptr) check_address(array, 1, device(), kHookArray.role, stream);
  }
  std::ranges::copy(side.hooks->arrays, values.hook_arrays);
  std::ranges::copy(side.hooks->scalars, values.hook_scalars);
  return values;
}

void Executor::check_apart_from(const SideInputs& side, const Operand& written, const void* address) const {
  if (signature_.factors) check_apart(*signature_.factors, side.factors.address, written, address);
  if (side.hooks == nullptr) return;
  for (const void* array : side.hooks->arrays) check_apart(kHookArray, array, written, address);
}

std::string Executor::describe() const {
  return concat(signature_.title, ", on ", device().name(), "\n",
                engine_ ? engine_->describe() : "nothing to compute\n", "workspace: ", workspace_bytes(), " bytes\n");
}

}  // namespace texfft::detail
