#include <texfft/spectral/operator.hpp>

#include <texfft/core/text.hpp>
#include <texfft/fft/executor.hpp>
#include <texfft/spectral/operator_steps.hpp>

namespace texfft {
namespace {

using namespace detail;

std::shared_ptr<const Executor> executor_of(const Problem& problem, const SpectralOperation& operation,
                                            const Options& options) {
  const OperatorArrays arrays = arrays_of(problem, operation);
  Signature signature = {.title = concat("spectral operator on ", name_of(input_type(problem)), " ",
                                         shape_text(problem.shape), ", batch ", problem.batch),
                         .input = operand_of("input", input_type(problem), arrays.there.input),
                         .output = operand_of("output", arrays.output_type, arrays.output),
                         .output_shape = arrays.output.shape,
                         .in_place = problem.placement == Placement::in_place,
                         .scale = problem.scale};
  if (problem.norm != Norm::none) signature.scale /= static_cast<double>(element_count(arrays.there.lengths));
  if (arrays.multiplier)
    signature.factors = {"multiplier", arrays.multiplier->type, {0, element_count(operation.multiplier)}};
  return std::make_shared<Executor>(signature, options, [&](const Options& chosen) {
    return make_engine(decompose(problem, operation, radices_for(chosen)), chosen);
  });
}

}  // namespace

SpectralOperator::SpectralOperator(const Problem& problem, const SpectralOperation& operation, const Options& options)
    : SpectralJob(executor_of(problem, operation, options)) {}

void SpectralOperator::execute(InputPointer input, InputPointer multiplier, OutputPointer output, Stream stream,
                               WorkspaceView workspace) const {
  executor().run({.stream = stream}, input, output, workspace, {multiplier, &hook_arguments_});
}

SpectralOperator SpectralOperator::with(const HookArguments& arguments) const {
  SpectralOperator copy = *this;
  copy.hook_arguments_ = arguments;
  return copy;
}

}  // namespace texfft
