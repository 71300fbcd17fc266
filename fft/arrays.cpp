#include <texfft/fft/arrays.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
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
  if (kind == Kind::real_to_complex) needed[arrays.axes.back()] = arrays.lengths.back();
  if (kind == Kind::complex_to_real) needed[arrays.axes.back()] = arrays.lengths.back() / 2 + 1;
  if (arrays.input.shape != needed) {
    throw InvalidArgument(concat("an in-place transform cannot pad or cut, but lengths ", shape_text(arrays.lengths),
                                 " differ from the input's extents"));
  }
}

/// In place, each row of reals lies within its own row of the spectrum. All that a row's transform stores depends on
/// all that it loads, so no engine can store early, and rows need not wait for each other.
void lay_reals_in_spectrum(const Problem& problem, Arrays& arrays) {
  const bool forward = problem.kind == Kind::real_to_complex;
  View& reals = forward ? arrays.input : arrays.output;
  const View& spectrum = forward ? arrays.output : arrays.input;
  if (element_count(reals.shape) == 0) return;
  check_no_overlap(spectrum, "spectrum");
  const int halved = arrays.axes.back();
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
  reals.strides = padded;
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
  if (kinds.size() > 1 && kinds.size() != arrays.axes.size()) {
    throw InvalidArgument(
        concat("there are ", kinds.size(), " cosine or sine transforms for ", arrays.axes.size(), " transformed axes"));
  }
  std::vector<Trigonometry> all;
  for (std::size_t i = 0; i < arrays.axes.size(); ++i) {
    const auto kind = static_cast<int>(kinds.empty() ? Trigonometric::dct2 : kinds[i % kinds.size()]);
    const Trigonometry what = {kind % 4 + 1, kind >= 4, problem.orthogonalize.value_or(problem.norm == Norm::ortho),
                               static_cast<int>(arrays.lengths[i])};
    if (what.inner_length() == 0 || (what.type == 1 && what.inner_length() > kMaxLength / 2)) {
      throw InvalidArgument(concat(
          "the length along axis ", arrays.axes[i] - 1, " is ", what.length, ", but that of a ",
          what.sine ? "sine transform of type I is 1 to 2^28 - 1" : "cosine transform of type I is 2 to 2^28 + 1"));
    }
    all.push_back(what);
  }
  return all;
}

bool loads_reals(Kind kind) { return kind == Kind::real_to_complex || kind == Kind::real_to_real; }
bool stores_reals(Kind kind) { return kind == Kind::complex_to_real || kind == Kind::real_to_real; }
Domain domain_of(bool real) { return real ? Domain::real : Domain::complex; }

}  // namespace

void check_length(Index length, int axis) {
  if (length < 1)
    throw InvalidArgument(concat("the length along axis ", axis, " is ", length, ", but must be 1 or more"));
  if (length > (is_power_of_two(length) ? kMaxLength : kMaxLength / 2)) {
    throw InvalidArgument(concat("the length along axis ", axis, " is ", length, ", over the limit of 2^", kMaxStages,
                                 " for a power of two and 2^", kMaxStages - 1, " for any other"));
  }
}

View view_of(Place place, const Shape& shape, Shape strides, std::string_view role) {
  element_count(shape, role);
  if (strides.empty()) return {place, shape, dense_strides(shape)};
  if (strides.size() != shape.size()) {
    throw InvalidArgument(concat("the ", role, " has ", strides.size(), " strides ", shape_text(strides),
                                 ", but needs ", shape.size(), ": the batch's, then one for each axis"));
  }
  reach_of(shape, strides, role);
  // The stride of an axis of one element means nothing. It takes its dense value, so that equal layouts compare equal.
  const Shape dense = dense_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1 || element_count(shape) == 0) strides[axis] = dense[axis];
  }
  return {place, shape, strides};
}

/// Each stride must step over all that the smaller ones span, as in any slice or transpose of a dense array.
std::optional<std::pair<Index, Index>> overlap_in(const View& view) {
  std::vector<std::pair<Index, Index>> axes;
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] > 1) axes.emplace_back(std::abs(view.strides[axis]), view.shape[axis]);
  }
  std::ranges::sort(axes);
  Index span = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < span) return std::pair(stride, span);
    span += stride * (extent - 1);
  }
  return {};
}

void check_no_overlap(const View& view, std::string_view role) {
  const auto overlap = overlap_in(view);
  if (!overlap) return;
  throw InvalidArgument(concat("the ", role, " overlaps itself: with batch and shape ", shape_text(view.shape),
                               " and strides ", shape_text(view.strides), ", stride ", overlap->first,
                               " must be at least ", overlap->second));
}

ElementType input_type(const Problem& problem) {
  return {problem.precision, domain_of(loads_reals(problem.kind) || problem.real_input), problem.input_format};
}

ElementType output_type(const Problem& problem) {
  return {problem.precision, domain_of(stores_reals(problem.kind) || problem.real_output), problem.output_format};
}

bool is_plain(const Problem& problem) {
  const Arrays arrays = arrays_of(problem);
  return problem.kind != Kind::real_to_real && problem.scale == 1 && arrays.input.port.is_plain() &&
         arrays.output.port.is_plain();
}

Arrays arrays_of(const Problem& problem) {
  check_shape(problem.shape, "input");
  if (problem.batch < 0) throw InvalidArgument(concat("the batch is ", problem.batch, ", but must be 0 or more"));
  Shape shape = problem.shape;
  shape.insert(shape.begin(), problem.batch);

  Arrays arrays;
  arrays.input = view_of(Place::input, shape, problem.input_strides, "input");
  arrays.axes = axes_of(problem);
  arrays.lengths = lengths_of(problem, arrays.axes);
  for (std::size_t i = 0; i < arrays.axes.size(); ++i) shape[++arrays.axes[i]] = arrays.lengths[i];
  if (problem.kind == Kind::real_to_complex) shape[arrays.axes.back()] = arrays.lengths.back() / 2 + 1;
  arrays.output = view_of(Place::output, shape, problem.output_strides, "output");
  check_no_overlap(arrays.output, "output");
  arrays.input.port = port_for(input_type(problem), domain_of(loads_reals(problem.kind)));
  arrays.output.port = port_for(output_type(problem), domain_of(stores_reals(problem.kind)));
  add_hook(arrays.input.port.adaptors, problem.load_hook, "on_load", arrays.input.shape);
  add_hook(arrays.output.port.adaptors, problem.store_hook, "on_store", arrays.output.shape);
  if (problem.kind == Kind::real_to_real) arrays.trigonometry = trigonometry_of(problem, arrays);
  if (problem.placement == Placement::in_place) lay_in_place(problem, arrays);
  return arrays;
}

}  // namespace texfft::detail

texfft::Shape texfft::output_shape(const Problem& problem) {
  const Shape with_batch = detail::arrays_of(problem).output.shape;
  return {with_batch.begin() + 1, with_batch.end()};
}
