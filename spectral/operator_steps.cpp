#include <texfft/spectral/operator_steps.hpp>

#include <ranges>

#include <texfft/core/text.hpp>
#include <texfft/fft/step_list.hpp>

namespace texfft::detail {
namespace {

Shape broadcast_strides(const Shape& multiplier, const Shape& spectrum) {
  const auto refuse = [&] {
    throw InvalidArgument(concat("a multiplier of shape ", shape_text(multiplier),
                                 " cannot be broadcast to the spectrum, whose batch and shape are ",
                                 shape_text(spectrum)));
  };
  if (multiplier.size() > spectrum.size()) refuse();
  Shape shape(spectrum.size() - multiplier.size(), 1);
  shape.insert(shape.end(), multiplier.begin(), multiplier.end());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && shape[axis] != spectrum[axis]) refuse();
  }
  Shape strides = dense_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

}  // namespace

OperatorArrays arrays_of(const Problem& problem, const SpectralOperation& operation) {
  if (problem.kind != Kind::complex && problem.kind != Kind::real_to_complex) {
    throw InvalidArgument("a spectral operator starts with a transform of kind complex or real_to_complex");
  }
  if (operation.multiplier.empty() && operation.hook.empty()) {
    throw InvalidArgument("a spectral operator needs a multiplier or a hook");
  }
  Problem there = problem;
  there.placement = Placement::out_of_place;
  there.output_strides = {};
  OperatorArrays arrays = {arrays_of(there)};
  const Shape& spectrum = arrays.there.output.shape;

  Problem back = problem;
  back.placement = Placement::out_of_place;
  back.kind = problem.kind == Kind::complex ? Kind::complex : Kind::complex_to_real;
  back.shape = {spectrum.begin() + 1, spectrum.end()};
  back.lengths = arrays.there.lengths;
  back.input_strides = {};
  arrays.output = arrays_of(back).output;
  arrays.output_type = output_type(back);

  const View& input = arrays.there.input;
  if (problem.placement == Placement::in_place &&
      (input.shape != arrays.output.shape || input.strides != arrays.output.strides ||
       input_type(problem) != arrays.output_type)) {
    throw InvalidArgument(
        "in place, a spectral operator's input and output must have the same shape, strides and type");
  }
  if (!operation.multiplier.empty()) {
    arrays.multiplier = {{problem.precision, operation.multiplier_domain},
                         broadcast_strides(operation.multiplier, spectrum)};
  }
  return arrays;
}

Steps decompose(const Problem& problem, const SpectralOperation& operation, Radices radices) {
  const OperatorArrays arrays = arrays_of(problem, operation);
  const Shape& spectrum = arrays.there.output.shape;
  const bool in_output = problem.kind == Kind::complex && arrays.output.port.is_plain();
  const View target = in_output ? arrays.output : staging_for(spectrum, arrays.there.axes.size());

  StepList list(cut_input(arrays.there, problem.kind), problem.precision, problem.placement == Placement::in_place,
                radices);
  list.add_all(problem.kind, arrays.there, target);
  std::vector<Adaptor>& functions = list.steps().back().to.port.adaptors;
  functions.emplace_back(Conjugated{});
  add_hook(functions, operation.hook, "on_spectrum", spectrum);
  if (arrays.multiplier) functions.emplace_back(*arrays.multiplier);

  const std::vector<Step> there = list.steps();
  for (const Step& step : there | std::views::reverse) {
    const bool real = step.kind == Kind::real_to_complex;
    list.add(real ? Kind::complex_to_real : Kind::complex, step.axis, step.length, real ? arrays.output : target);
  }
  Steps steps = list.finish(arrays.output);
  steps.round_trip = true;
  return steps;
}

}  // namespace texfft::detail
