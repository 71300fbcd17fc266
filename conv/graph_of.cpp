#include <texfft/conv/graph_of.hpp>

#include <algorithm>
#include <numeric>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/device/conv/arguments.cuh>
#include <texfft/fft/graph/layout.hpp>

namespace texfft::detail {
namespace {

std::string shapes_text(const Convolution& convolution) {
  return concat("signal ", shape_text(convolution.signal), " and filter ", shape_text(convolution.filter));
}

Shape with_rank(Shape shape, std::size_t rank, std::string_view role) {
  check_shape(shape, role);
  element_count(shape, role);
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

/// Sets the output's extent and the shift of the convolved axis listed at `place`.
void convolve_along(ConvAxis& axis, const Convolution& convolution, std::size_t place) {
  if (axis.signal == 0 || axis.filter == 0) {
    throw InvalidArgument(concat("an empty axis cannot be convolved: ", shapes_text(convolution)));
  }
  if (convolution.mode == Mode::full) {
    axis.output = axis.signal + axis.filter - 1;
  } else if (convolution.mode == Mode::valid) {
    axis.shift = std::min(axis.signal, axis.filter) - 1;
    axis.output = std::max(axis.signal, axis.filter) - axis.shift;
  } else {
    const Index usual = convolution.mode == Mode::same ? (axis.filter - 1) / 2 : 0;
    axis.shift = convolution.anchor.empty() ? usual : convolution.anchor[place];
    axis.output = axis.signal;
  }
  if (axis.shift < 0 || axis.shift >= axis.filter) {
    throw InvalidArgument(
        concat("anchor ", axis.shift, " lies outside a filter of ", axis.filter, " taps (0 to ", axis.filter - 1, ")"));
  }
}

void broadcast_along(ConvAxis& axis, const Convolution& convolution) {
  if (axis.signal != axis.filter && axis.signal != 1 && axis.filter != 1) {
    throw InvalidArgument(concat(shapes_text(convolution),
                                 " do not broadcast: an axis that is not convolved has extents ", axis.signal, " and ",
                                 axis.filter));
  }
  axis.output = axis.signal == 1 ? axis.filter : axis.signal;
  if (axis.signal == 1) axis.signal_stride = 0;
  if (axis.filter == 1) axis.filter_stride = 0;
}

/// Appends a faster batch axis, or merges it with the last where all three arrays allow.
void add_batch_axis(std::vector<ConvAxis>& batch, ConvAxis axis) {
  if (axis.output == 1) return;
  if (!batch.empty() && batch.back().signal_stride == axis.signal_stride * axis.signal &&
      batch.back().filter_stride == axis.filter_stride * axis.filter &&
      batch.back().output_stride == axis.output_stride * axis.output) {
    axis.signal *= batch.back().signal;
    axis.filter *= batch.back().filter;
    axis.output *= batch.back().output;
    batch.pop_back();
  }
  batch.push_back(axis);
}

/// In `valid` one array must lie within the other, so nothing beyond the signal counts.
Boundary boundary_of(const Convolution& convolution, const std::vector<ConvAxis>& convolved) {
  if (convolution.mode != Mode::valid)
    return convolution.mode == Mode::circular ? Boundary::wrap : convolution.boundary;
  if (std::ranges::any_of(convolved, [](const ConvAxis& axis) { return axis.signal < axis.filter; }) &&
      std::ranges::any_of(convolved, [](const ConvAxis& axis) { return axis.signal > axis.filter; })) {
    throw InvalidArgument(concat("in mode valid one of ", shapes_text(convolution),
                                 " must be at least as large as the other on every convolved axis"));
  }
  return Boundary::zero;
}

}  // namespace

std::vector<int> convolved_axes(const Convolution& convolution) {
  const int rank = static_cast<int>(std::max(convolution.signal.size(), convolution.filter.size()));
  std::vector<int> axes = convolution.axes;
  if (axes.empty()) {
    axes.resize(convolution.filter.size());
    std::iota(axes.begin(), axes.end(), rank - static_cast<int>(axes.size()));
  }
  if (std::ssize(axes) > kMostConvolvedAxes) {
    throw InvalidArgument(
        concat("a convolution runs over 1 to 3 axes, not the ", axes.size(), " axes (", join(axes), ")"));
  }
  if (!convolution.anchor.empty() && convolution.mode != Mode::same && convolution.mode != Mode::circular) {
    throw InvalidArgument(concat("anchor ", shape_text(convolution.anchor), " needs mode same or circular"));
  }
  if (!convolution.anchor.empty() && convolution.anchor.size() != axes.size()) {
    throw InvalidArgument(concat("anchor ", shape_text(convolution.anchor), " must have one value for each of the ",
                                 axes.size(), " convolved axes"));
  }
  return resolve_axes(axes, rank);
}

Geometry geometry_of(const Convolution& convolution) {
  const int rank = static_cast<int>(std::max(convolution.signal.size(), convolution.filter.size()));
  const Shape signal = with_rank(convolution.signal, rank, "signal");
  const Shape filter = with_rank(convolution.filter, rank, "filter");
  const Shape signal_strides = dense_strides(signal);
  const Shape filter_strides = dense_strides(filter);
  const std::vector<int> listed = convolved_axes(convolution);

  Geometry geometry = {.type = {convolution.precision, convolution.domain},
                       .correlates = convolution.operation == Operation::correlate};
  std::vector<ConvAxis> axes;
  for (int i = 0; i < rank; ++i) {
    ConvAxis axis = {.signal = signal[i],
                     .filter = filter[i],
                     .signal_stride = signal_strides[i],
                     .filter_stride = filter_strides[i],
                     .number = i};
    const std::size_t place = std::ranges::find(listed, i) - listed.begin();
    place < listed.size() ? convolve_along(axis, convolution, place) : broadcast_along(axis, convolution);
    axes.push_back(axis);
    geometry.output_shape.push_back(axis.output);
  }

  element_count(geometry.output_shape, "output");
  const Shape output_strides = dense_strides(geometry.output_shape);
  for (int i = 0; i < rank; ++i) {
    axes[i].output_stride = output_strides[i];
    std::ranges::count(listed, i) > 0 ? geometry.convolved.push_back(axes[i]) : add_batch_axis(geometry.batch, axes[i]);
  }
  geometry.border = static_cast<Border>(boundary_of(convolution, geometry.convolved));
  return geometry;
}

Graph graph_of(const Convolution& convolution, Use filter) {
  const Geometry geometry = geometry_of(convolution);
  const ElementType signal_type = stored_as(geometry.type, convolution.signal_format, "signal");
  Graph graph = {.precision = convolution.precision};
  // Adds the array with a batch of one, and gives the words for it.
  const auto add = [&](std::string_view role, ElementFormat format, const Shape& shape, Use use) {
    const ElementType type = stored_as(geometry.type, format, role);
    graph.operands.push_back(operand_of(role, type, with_rank(shape, geometry.output_shape.size() + 1, role), {}, use));
    return type == signal_type ? "" : concat(name_of(type), " ");
  };
  add("signal", convolution.signal_format, convolution.signal, Use::read);
  const std::string output_type = add("output", convolution.output_format, geometry.output_shape, Use::written);
  const std::string filter_type = add("filter", convolution.filter_format, convolution.filter, filter);
  graph.title =
      concat(name_of(signal_type), " signal ", shape_text(convolution.signal), " and ", filter_type, "filter ",
             shape_text(convolution.filter), " to ", output_type, shape_text(geometry.output_shape));
  const NodeId signal = graph.hooked(graph.read(0), convolution.load_hook, "on_load");
  const NodeId result = graph.add(node::Convolve{geometry}, {signal, graph.read(2)});
  graph.write(graph.hooked(result, convolution.store_hook, "on_store"), 1);
  return graph;
}

}  // namespace texfft::detail

texfft::Shape texfft::output_shape(const Convolution& convolution) {
  const Shape with_batch = graph_of(convolution, detail::Use::read).operands[1].shape;
  return {with_batch.begin() + 1, with_batch.end()};
}
