#include <texfft/fft/executor.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

std::unique_ptr<Engine> made(const Executor::Maker& make, const Options& options) {
  if (!options.device.is_gpu()) return make(options);
  const DeviceGuard guard(options.device.ordinal());
  const RelaxedCapture relaxed;
  return make(options);
}

}  // namespace

Operand operand_of(std::string_view role, ElementType type, const View& view) {
  return {role, type, reach_of(view.shape, view.strides, role)};
}

std::unique_ptr<Engine> make_engine(const Steps& steps, const Options& options) {
  return options.device.is_gpu() ? make_gpu_engine(steps, options) : make_cpu_engine(steps, options);
}

Executor::Executor(Signature signature, const Options& options, const Maker& make)
    : signature_(std::move(signature)),
      options_(resolved(options)),
      engine_(element_count(signature_.output_shape) > 0 ? made(make, options_) : nullptr),
      workspace_(device(), engine_ ? engine_->workspace_bytes() : 0, options.workspace) {}

void Executor::run(Call call, InputPointer input, OutputPointer output, WorkspaceView lent) const {
  const OnDevice current(device());
  signature_.input.check(input, device());
  signature_.output.check(output, device());
  if (!engine_) return;
  if (input.address != output.address) {
    check_apart(signature_.input, input.address, signature_.output, output.address);
  } else if (!signature_.in_place) {
    throw InvalidArgument("the output is the input, but the plan was not made with Placement::in_place");
  }
  call.input = input.address;
  call.output = output.address;
  call.scale *= signature_.scale;
  workspace_.use(lent, call.stream, [&](void* scratch) {
    call.workspace = scratch;
    engine_->run(call);
  });
}

void Executor::run_again(const Call& call) const {
  const OnDevice current(device());
  if (engine_) engine_->run(call);
}

PortValues Executor::values_with(const HookArguments& arguments) const {
  static_assert(std::tuple_size_v<decltype(arguments.arrays)> == kHookArguments);
  PortValues values = signature_.values;
  for (const void* array : arguments.arrays) {
    if (array != nullptr) check_address(array, 1, device(), "array of a hook");
  }
  std::ranges::copy(arguments.arrays, values.hook_arrays);
  std::ranges::copy(arguments.scalars, values.hook_scalars);
  return values;
}

const void* Executor::checked(InputPointer factors) const {
  if (!signature_.factors) return nullptr;
  const OnDevice current(device());
  signature_.factors->check(factors, device());
  return factors.address;
}

std::string Executor::describe() const {
  return concat(signature_.title, ", on ", device().name(), "\n",
                engine_ ? engine_->describe() : "nothing to compute\n", "workspace: ", workspace_bytes(), " bytes\n");
}

}  // namespace texfft::detail
