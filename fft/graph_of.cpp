#include <texfft/fft/graph_of.hpp>

#include <cmath>
#include <numeric>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

std::vector<int> axes_of(const Problem& problem) {
  if (!problem.axes.empty()) return resolve_axes(problem.axes, static_cast<int>(problem.shape.size()));
  std::vector<int> all(problem.shape.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Shape lengths_of(const Problem& problem, const std::vector<int>& axes) {
  if (!problem.lengths.empty() && problem.lengths.size() != axes.size()) {
    throw InvalidArgument(concat("there are ", problem.lengths.size(), " lengths ", shape_text(problem.lengths),
                                 " for ", axes.size(), " transformed axes"));
  }
  Shape lengths;
  for (const int axis : axes) {
    const Index extent = problem.shape[axis];
    if (extent == 0) {
      throw InvalidArgument(
          concat("axis ", axis, " of shape ", shape_text(problem.shape), " is empty and has no transform"));
    }
    const bool halved = problem.kind == Kind::complex_to_real && axis == axes.back();
    const Index natural = halved ? 2 * (extent - 1) : extent;
    lengths.push_back(problem.lengths.empty() ? natural : problem.lengths[lengths.size()]);
    check_length(lengths.back(), axis);
  }
  return lengths;
}

void check_whole(Kind kind, const Arrays& arrays) {
  Shape needed = arrays.output.shape;
  if (kind == Kind::real_to_complex) needed[arrays.transform.axes.back()] = arrays.transform.lengths.back();
  if (kind == Kind::complex_to_real) needed[arrays.transform.axes.back()] = arrays.transform.lengths.back() / 2 + 1;
  if (arrays.input.shape != needed) {
    throw InvalidArgument(concat("an in-place transform cannot pad or cut, but lengths ",
                                 shape_text(arrays.transform.lengths), " differ from the input's extents"));
  }
}

/// In place, each row of reals lies within its own row of the spectrum. All that a row's transform stores depends on
/// all that it loads, so no engine can store early, and rows need not wait for each other.
void lay_reals_in_spectrum(const Problem& problem, Arrays& arrays) {
  const bool forward = problem.kind == Kind::real_to_complex;
  Operand& reals = forward ? arrays.input : arrays.output;
  const Operand& spectrum = forward ? arrays.output : arrays.input;
  if (element_count(reals.shape) == 0) return;
  result_of("spectrum", spectrum.type, spectrum.shape, spectrum.strides);
  const int halved = arrays.transform.axes.back();
  if (spectrum.shape[halved] > 1 && spectrum.strides[halved] != 1) {
    throw InvalidArgument(concat("an in-place real transform needs stride 1 along axis ", halved - 1,
                                 ", which it halves, but the spectrum has strides ", shape_text(spectrum.strides)));
  }
  Shape padded = reals.strides;
  for (int axis = 0; axis < std::ssize(padded); ++axis) {
    if (reals.shape[axis] > 1) padded[axis] = axis == halved ? 1 : 2 * spectrum.strides[axis];
  }
  if (!(forward ? problem.input_strides : problem.output_strides).empty() && reals.strides != padded) {
    throw InvalidArgument(concat("an in-place real transform needs each row of reals to start at its row of the ",
                                 "spectrum, with strides ", shape_text(padded), ", but the reals have ",
                                 shape_text(reals.strides)));
  }
  reals = operand_of(reals.role, reals.type, reals.shape, padded, reals.use);
}

void lay_in_place(const Problem& problem, Arrays& arrays) {
  check_whole(problem.kind, arrays);
  const ElementType input = input_type(problem);
  const ElementType output = output_type(problem);
  const bool halves = problem.kind == Kind::real_to_complex || problem.kind == Kind::complex_to_real;
  if (input.format != output.format || (input.domain != output.domain) != halves) {
    throw InvalidArgument(
        concat("this transform cannot turn ", name_of(input), " into ", name_of(output), " in place"));
  }
  if (halves) return lay_reals_in_spectrum(problem, arrays);
  if (arrays.input.strides != arrays.output.strides) {
    throw InvalidArgument(concat("an in-place transform needs equal strides, but the input has ",
                                 shape_text(arrays.input.strides), " and the output ",
                                 shape_text(arrays.output.strides)));
  }
}

std::vector<Trigonometry> trigonometry_of(const Problem& problem, const Arrays& arrays) {
  const std::vector<Trigonometric>& kinds = problem.trigonometric;
  if (kinds.size() > 1 && kinds.size() != arrays.transform.axes.size()) {
    throw InvalidArgument(concat("there are ", kinds.size(), " cosine or sine transforms for ",
                                 arrays.transform.axes.size(), " transformed axes"));
  }
  std::vector<Trigonometry> all;
  for (std::size_t i = 0; i < arrays.transform.axes.size(); ++i) {
    const auto kind = static_cast<int>(kinds.empty() ? Trigonometric::dct2 : kinds[i % kinds.size()]);
    const Trigonometry what = {kind % 4 + 1, kind >= 4, problem.orthogonalize.value_or(problem.norm == Norm::ortho),
                               static_cast<int>(arrays.transform.lengths[i])};
    if (what.inner_length() == 0 || (what.type == 1 && what.inner_length() > kMaxLength / 2)) {
      throw InvalidArgument(concat(
          "the length along axis ", arrays.transform.axes[i] - 1, " is ", what.length, ", but that of a ",
          what.sine ? "sine transform of type I is 1 to 2^28 - 1" : "cosine transform of type I is 2 to 2^28 + 1"));
    }
    all.push_back(what);
  }
  return all;
}

/// Of the result, in each direction. A norm counts 2 n points for a cosine or sine transform of n, unless it is of type
/// I.
std::array<double, 2> scales_of(const Problem& problem, const node::Transform& transform) {
  double points = 1;
  for (const Trigonometry& what : transform.trigonometry)
    points *= what.type == 1 ? what.inner_length() : 2.0 * what.length;
  for (const Index length : transform.trigonometry.empty() ? transform.lengths : Shape{}) points *= length;
  const auto scale = [&](Norm divides) {
    return problem.scale * (problem.norm == Norm::ortho ? std::sqrt(1 / points)
                            : problem.norm == divides   ? 1 / points
                                                        : 1);
  };
  return {scale(Norm::forward), scale(Norm::backward)};
}

}  // namespace

ElementType input_type(const Problem& problem) {
  return {problem.precision, problem.real_input ? Domain::real : loaded_by(problem.kind), problem.input_format};
}

ElementType output_type(const Problem& problem) {
  return {problem.precision, problem.real_output ? Domain::real : stored_by(problem.kind), problem.output_format};
}

bool is_plain(const Problem& problem) {
  return problem.kind != Kind::real_to_real && problem.scale == 1 && problem.load_hook.empty() &&
         problem.store_hook.empty() && input_type(problem) == ElementType{problem.precision, loaded_by(problem.kind)} &&
         output_type(problem) == ElementType{problem.precision, stored_by(problem.kind)};
}

void check_direction(Kind kind, Direction direction) {
  if (kind == Kind::real_to_complex && direction == Direction::inverse) {
    throw InvalidArgument("a real_to_complex plan runs forward only: its inverse is a complex_to_real plan");
  }
  if (kind == Kind::real_to_real && direction == Direction::inverse) {
    throw InvalidArgument(
        "a real_to_real plan runs forward only: types II and III undo each other, and I and IV themselves");
  }
  if (kind == Kind::complex_to_real && direction == Direction::forward) {
    throw InvalidArgument("a complex_to_real plan runs inverse only: the forward transform is a real_to_complex plan");
  }
}

Arrays arrays_of(const Problem& problem) {
  check_shape(problem.shape, "input");
  if (problem.batch < 0) throw InvalidArgument(concat("the batch is ", problem.batch, ", but must be 0 or more"));
  Shape shape = problem.shape;
  shape.insert(shape.begin(), problem.batch);

  Arrays arrays = {operand_of("input", input_type(problem), shape, problem.input_strides,
                              problem.overwrite_input ? Use::spoiled : Use::read)};
  node::Transform& transform = arrays.transform = {.kind = problem.kind, .axes = axes_of(problem)};
  transform.lengths = lengths_of(problem, transform.axes);
  for (int& axis : transform.axes) ++axis;
  if (problem.kind != Kind::complex)
    transform.direction = problem.kind == Kind::complex_to_real ? Direction::inverse : Direction::forward;
  arrays.output =
      result_of("output", output_type(problem), transformed_shape(transform, shape), problem.output_strides);
  if (problem.kind == Kind::real_to_real) transform.trigonometry = trigonometry_of(problem, arrays);
  transform.scales = scales_of(problem, transform);
  if (problem.placement == Placement::in_place) lay_in_place(problem, arrays);
  return arrays;
}

Graph graph_of(const Problem& problem) {
  const auto [input, output, transform] = arrays_of(problem);
  Graph graph = {.title = concat(name_of(input.type), " ", shape_text(problem.shape), " to ", name_of(output.type), " ",
                                 shape_text({output.shape.begin() + 1, output.shape.end()}), ", batch ", problem.batch),
                 .precision = problem.precision,
                 .operands = {input, output},
                 .in_place = problem.placement == Placement::in_place};
  const NodeId result = graph.add(transform, {graph.hooked(graph.read(0), problem.load_hook, "on_load")});
  graph.write(graph.hooked(result, problem.store_hook, "on_store"), 1);
  return graph;
}

}  // namespace texfft::detail

texfft::Shape texfft::output_shape(const Problem& problem) {
  const Shape with_batch = detail::arrays_of(problem).output.shape;
  return {with_batch.begin() + 1, with_batch.end()};
}
